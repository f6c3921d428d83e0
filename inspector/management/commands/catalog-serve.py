from argparse import ArgumentParser

from catalog.analysis.store import Store
from catalog.display.escaping import printable
from catalog.errors import Refusal
from catalog.export.active import Active, activate
from catalog.export.options import add_site_options, site_options
from catalog.export.site import Site
from catalog.management.base import Options, ProjectCommand
from catalog.workspace import Workspace
from inspector.local_server import CATALOG_PORTS, project_ports, serve


class Command(ProjectCommand):
    help = "Serve the catalog and the inspector on 127.0.0.1. It reads the runs when it starts."
    prints_json = False

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port",
            type=int,
            metavar="N",
            help="The port (default: the project's own; 0: any free one).",
        )
        add_site_options(parser)

    def run(self, options: Options) -> None:
        port = options["port"]
        if port is not None and not 0 <= port <= 65535:
            raise Refusal("--port must be from 0 to 65535.")
        project, store = self.open_project(options), Store()
        site = Site.of(project, site_options(options), store)
        site.main_paths()  # the menu needs the figures: build them before the first visit
        store.trim()
        activate(Active(site, Workspace(project, catalog=site.catalog)))

        def announce(bound: int) -> None:
            self.stdout.write(printable(f"Serving {project.name} ({project.root})"))
            self.stdout.write(f"  http://127.0.0.1:{bound}/")
            self.stdout.write("New runs need a restart. Press Ctrl-C to stop.")
            self.stdout.flush()

        serve(
            list(project_ports(project.root, CATALOG_PORTS)) if port is None else [port], announce
        )
