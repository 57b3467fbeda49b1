"""An HTML email as text, with “>” before quoted lines as in plain mail."""

import re
from html.parser import HTMLParser

from annotator.formats.mail.headings import VERB

PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "table", "pre"}
LINES = {"div", "li", "tr", "dt", "dd", "section", "article", "header", "footer", "blockquote", "hr"}
UNSEEN = {"style", "script", "title", "xml", "template"}
CITATION = re.compile(r"cite|quote|border-left")
DEEPEST_QUOTE = 50


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.pieces: list[str] = []
        # For each open blockquote, whether it quotes. Gmail also indents with them.
        self.quotes: list[bool] = []
        self.depth = 0
        self.unseen = ""
        self.preformatted = False

    def end_line(self, even_if_empty: bool = False) -> None:
        line = "".join(self.pieces)
        line = line.rstrip() if self.preformatted else " ".join(line.split())
        if line or even_if_empty or "\xa0" in "".join(self.pieces):
            self.lines.append(f"{'> ' * min(self.depth, DEEPEST_QUOTE)}{line}".rstrip())
        self.pieces = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = " ".join(value or "" for _, value in attrs)
        if tag in UNSEEN:
            self.unseen = tag
        elif tag == "br":
            self.end_line(even_if_empty=True)
        elif tag in ("td", "th"):
            self.pieces.append(" ")
        elif tag in LINES or tag in PARAGRAPHS:
            self.end_line()
            # Outlook makes a paragraph of every line.
            if tag in PARAGRAPHS and "Mso" not in attributes and self.lines and self.lines[-1].strip("> "):
                self.end_line(even_if_empty=True)
        if tag == "blockquote":
            above = "".join(self.lines[-3:])[-300:]
            introduced = above.endswith(":") and not attributes and bool(VERB.search(above) or "@" in above)
            self.quotes.append(introduced or bool(CITATION.search(attributes)))
            self.depth += self.quotes[-1]
        elif tag == "li":
            self.pieces.append("- ")
        elif tag == "pre":
            self.preformatted = True

    def handle_endtag(self, tag: str) -> None:
        if tag == self.unseen:
            self.unseen = ""
        elif tag in LINES or tag in PARAGRAPHS:
            self.end_line()
        if tag == "blockquote" and self.quotes:
            self.depth -= self.quotes.pop()
        elif tag == "pre":
            self.preformatted = False

    def handle_data(self, data: str) -> None:
        if self.unseen:
            return
        first, *others = data.split("\n") if self.preformatted else [data]
        self.pieces.append(first)
        for line in others:
            self.end_line(even_if_empty=True)
            self.pieces.append(line)


def html_text(html: str) -> str:
    parser = _Text()
    # Python's parser stumbles on Word's <![if]> sections, and is slow on tags that never close.
    html = re.sub(r"<!--.*?(?:-->|\Z)|<!\[[^<>]*>?", "", html, flags=re.DOTALL)
    parser.feed(re.sub(r"<(?![^<>]*>)", "&lt;", html))
    parser.close()
    parser.end_line()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(parser.lines))
