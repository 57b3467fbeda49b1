"""Sessions from another tool's documents."""

from collections import Counter
from collections.abc import Iterable, Iterator

from annotator.formats import limits
from annotator.formats.coded.documents import Document, Notices, Span, Work
from annotator.formats.coded.fitting import fit
from annotator.formats.coded.turns import NO_SPEAKER
from annotator.formats.errors import quoted
from annotator.formats.source import Found, Source
from modelsvc.corpus import Coding, Session, codable_spans

EMPTY = "Left out: a document with no text"
SPEAKERLESS = f"No “Speaker:” starts the lines, so the document is one message, from {quoted(NO_SPEAKER)}"
WHOLE = "A code for a whole document is no segment's code, and went into the coder's memo"
UNCODED = "Left out: highlights, comments, ratings or whole-document codes from somebody who coded no span"


def sessions(source: Source, documents: Iterable[Document], notices: Notices) -> Iterator[Found]:
    """All are built before the first is given, since each carries the notices for the whole file."""
    built, taken = [], Counter[str]()
    for document in documents:
        if not any(codable_spans(message.text, message.skip) for _, message in document.turns):
            notices.add(EMPTY, document.id)
            continue
        # Each coder gets a segment in each turn, so a small file could otherwise fill the memory.
        if len(document.turns) * max(len(document.work), 1) > limits.LINES:
            raise source.error(
                f"{quoted(document.id)} has too many turns and coders. Split it up.", document.line
            )
        name = document.id
        while taken[document.id]:
            taken[name] += 1
            document.id = f"{name} ({taken[name]})"
        taken[document.id] = 1
        built.append((_session(document, notices), document.line))
    if not built:
        raise source.error(" ".join(["It holds no conversation to import.", *notices.sentences()]))
    lines = notices.lines()
    return (Found(session, source.name, line, lines) for session, line in built)


def spread_labels(document: Document) -> None:
    """A document that is one utterance is one segment, with the code that it was given."""
    if len(document.turns) == 1:
        offset, message = document.turns[0]
        for work in document.work.values():
            if not work.spans:
                work.spans = [Span(offset, offset + len(message.text), label) for label in work.labels]
                work.labels = []


def _session(document: Document, notices: Notices) -> Session:
    spread_labels(document)
    messages = tuple(message for _, message in document.turns)
    if [message.speaker for message in messages] == [NO_SPEAKER]:
        notices.add(SPEAKERLESS, document.id)
    codings = (_coding(document, *owner, work, notices) for owner, work in document.work.items())
    return Session(document.id, document.kind, messages, document.meta, tuple(filter(None, codings)))


def _coding(document: Document, coder: str, kind: str, work: Work, notices: Notices) -> Coding | None:
    # Without codes it would count as a parse, and teach the segmenter boundaries that nobody meant.
    if not any(span.code is not None or document.segmented for span in work.spans):
        notices.add(UNCODED, document.id, bool(work.spans or work.labels or work.memos or work.ratings))
        return None
    segments = fit(document, work.spans, notices)
    notices.add(WHOLE, document.id, len(work.labels))
    labels = [f"The whole document was coded: {', '.join(work.labels)}"] if work.labels else []
    memo = "\n\n".join(work.memos + labels)
    coding = Coding(
        coder, segments, kind, work.assisted, memo, work.ratings, work.given_boundaries, work.independent
    )
    return coding if coding.has_codes or document.segmented else None
