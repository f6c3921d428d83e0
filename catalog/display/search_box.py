from catalog.display.blocks import Block
from catalog.display.targets import HtmlPage


class SearchBox(Block):
    """What `static/search.js` fills."""

    def html(self, page: HtmlPage, level: int) -> str:
        return (
            '<form id="search"><label>Datasets, arms, references, metrics and goals that hold '
            'all of: <input type="search" name="q"></label><p role="status" class="muted"></p>'
            '</form><ol id="hits"></ol><noscript><p>Searching here needs JavaScript. '
            "The command below does the same.</p></noscript>"
        )
