"""Reading a built site as a browser without scripts would."""

import json
import posixpath
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

from tests.support.commands import evh


class Parsed(HTMLParser):
    """A page's links and commands, its tags, and the text of its main part outside drawings."""

    def __init__(self, html):
        super().__init__()
        self.links, self.commands, self.tags, self.same = [], [], [], None
        self._words, self._open = [], []
        self.feed(html)
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.append((tag, attributes))
        self.links += [attributes[key] for key in ("href", "src", "action") if key in attributes]
        if tag in ("main", "svg", "pre", "footer", "figure"):
            self._open.append(tag)

    def handle_endtag(self, tag):
        if self._open[-1:] == [tag]:
            self._open.pop()

    def handle_data(self, data):
        if "pre" in self._open:
            self.commands.append(data)
            self.same = data if "footer" in self._open else self.same
        elif self._open == ["main"]:
            self._words.append(data)


def built(project, out, *flags):
    outcome = evh("catalog", "--project", project, "--out", out, *flags)
    assert outcome.code == 0, outcome.err
    return contents(out)


def contents(out, *, hidden=False):
    paths = (path for path in sorted(out.rglob("*")) if path.is_file())
    return {
        str(p.relative_to(out)): p.read_bytes()
        for p in paths
        if hidden or not p.name.startswith(".")
    }


def pages(files):
    """Each page with the rows that lie in the file beside it."""
    found = {}
    for name in (name for name in files if name.endswith(".html")):
        later = files.get(name.removesuffix(".html") + ".rows.js", b"= {};").partition(b"= ")[2]
        rows = "".join(json.loads(later.rstrip(b";\n")).values())
        found[name] = Parsed(files[name].decode().replace("</main>", rows + "</main>"))
    return found


def dead_links(files):
    dead = []
    for name, page in pages(files).items():
        for link in (urlsplit(link) for link in page.links):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(link.path)))
            if link.path and not link.scheme and target not in files:
                dead.append((name, link.path))
    return dead
