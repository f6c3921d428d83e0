"""The inspector's pages in a static site: a shell that asks the API, or else shows the command."""

from dataclasses import dataclass

from catalog.display import Block, Command, Document, Paragraph
from catalog.display.blocks import blocks_html
from catalog.display.targets import HtmlPage

_WITHOUT_API = (
    "The inspector reads the runs themselves, which these static pages do not hold, and no server "
    "answered. In the project's folder, this gives the same answer:"
)


@dataclass(frozen=True)
class Shell(Block):
    view: str

    def html(self, page: HtmlPage, level: int) -> str:
        blocks = [
            Paragraph(_WITHOUT_API),
            Command(("inspect", "--help")),
            Command(("catalog-serve",), "Or browse it there:"),
        ]
        return f'<div id="shell" data-view="{self.view}">{blocks_html(blocks, page)}</div>'


def shell(name: str) -> Document:
    return Document("Inspector", [Shell("compare" if name == "inspect" else name)], menu="inspect")
