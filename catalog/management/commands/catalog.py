from argparse import ArgumentParser
from pathlib import Path

from catalog.analysis.store import Store
from catalog.display import Document, Paragraph, numbers
from catalog.export.build import build
from catalog.export.options import add_site_options, site_options
from catalog.export.site import Site
from catalog.management.base import Options, ProjectCommand


class Command(ProjectCommand):
    help = "Write the static site: counts, means and verdicts, and no item's text."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--out", metavar="DIR", help="Where to write (default: .build/catalog in the project)."
        )
        add_site_options(parser)

    def run(self, options: Options) -> None:
        project, store = self.open_project(options), Store()
        out = Path(options["out"]) if options["out"] else project.root / ".build" / "catalog"
        built = build(Site.of(project, site_options(options), store), out)
        store.trim()
        changes = f"{numbers.plural(built.written, 'file')} written, {built.removed:,} removed"
        said = (
            f"{numbers.plural(built.pages, 'page')} in {out} ({changes}). Open {out / 'index.html'}"
        )
        self.show(built, Document("Catalog", [Paragraph(said)]), options)
