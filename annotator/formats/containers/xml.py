"""XML read safely, with the line of each element, and XML written as text, which is quick."""

import re
from html import escape
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from annotator.formats import limits
from annotator.formats.errors import FormatError

DEPTH = 100
ELEMENTS = limits.LINES
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Element(ElementTree.Element):
    """Its tag has no namespace, since tools disagree about those."""

    line: int


def parse_xml(name: str, data: bytes) -> Element:
    """The root element. Raises FormatError. No entity is expanded, and no DTD is fetched."""
    builder = _Builder(name)
    try:
        # Editors leave empty lines above the declaration, where XML allows none.
        builder.parser.feed(data.lstrip())
        return builder.parser.close()
    except ParseError as problem:
        cause = f"The XML is damaged or incomplete ({ErrorString(problem.code)}). Export the file again."
        raise FormatError(name, problem.position[0], cause) from None
    except DefusedXmlException:
        raise builder.error("The XML declares entities, which are not read. Export the file again.") from None
    except (LookupError, ValueError):
        raise builder.error("The XML names an encoding that is not read. Save it as UTF-8.") from None


def xml_safe(text: str) -> str:
    """Each character that XML cannot hold becomes a space or U+FFFD, so that no position moves."""
    return UNWRITABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def escaped(text: str) -> str:
    """For an attribute or an element. A parser would change a bare tab or line break."""
    if text.isprintable():
        return escape(text)
    return escape(xml_safe(text)).replace("\r", "&#13;").replace("\n", "&#10;").replace("\t", "&#9;")


def tag(element: str, content: str = "", /, **attributes: object) -> str:
    """An element around XML that is written already. Empty attributes are left out."""
    pairs = "".join(f' {name}="{escaped(str(v))}"' for name, v in attributes.items() if v not in (None, ""))
    return f"<{element}{pairs}>{content}</{element}>\n" if content else f"<{element}{pairs}/>\n"


class _Builder(ElementTree.TreeBuilder):
    def __init__(self, name: str) -> None:
        super().__init__(element_factory=Element)
        self.name, self.depth, self.count = name, 0, 0
        self.parser = DefusedXMLParser(target=self)
        self.expat = self.parser.parser

    def start(self, tag: str, attrs: dict[str, str], /) -> ElementTree.Element:
        self.depth += 1
        self.count += 1
        if self.depth > DEPTH or self.count > ELEMENTS:
            raise self.error(f"The XML has over {ELEMENTS:,} elements or {DEPTH} levels. Split it up.")
        element = super().start(tag.rpartition("}")[2], attrs)
        assert isinstance(element, Element)
        element.line = self.expat.CurrentLineNumber
        return element

    def end(self, tag: str, /) -> ElementTree.Element:
        self.depth -= 1
        return super().end(tag.rpartition("}")[2])

    def error(self, cause: str) -> FormatError:
        return FormatError(self.name, self.expat.CurrentLineNumber, cause)
