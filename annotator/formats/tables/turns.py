"""Messages and codings from utterances, for formats that give text in pieces."""

from collections.abc import Iterable

from modelsvc.corpus import Segment


def join_pieces(number: int, pieces: Iterable[tuple[str, str | None]]) -> tuple[str, list[Segment]]:
    """The text of message `number`, and its segments, from each piece's text and code."""
    texts, segments, position = [], [], 0
    for text, code in pieces:
        if text := text.strip():
            segments.append(Segment(number, position, position + len(text), code))
            texts.append(text)
            position += len(text) + 1
    return " ".join(texts), segments
