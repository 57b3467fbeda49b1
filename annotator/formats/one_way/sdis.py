"""Event sequences in SDIS, the format that Bakeman and Quera's GSEQ reads."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

LONGEST_CODE = 16


def sdis_bytes(sessions: Sequence[tuple[str, Sequence[str]]], remarks: Iterable[str]) -> Iterator[bytes]:
    """Each session is a name and its events' labels. A key in the comments gives each label's SDIS code."""
    codes = _codes(dict.fromkeys(label for _, labels in sessions for label in labels))
    comments = [*remarks, *(f"{code} = {label}" for label, code in codes.items() if code != label)]
    # The declaration gives the kind of data alone, as BORIS's exports for GSEQ do.
    yield _lines(*(f"% {_plain(comment)}" for comment in comments), "Event;")
    for name, labels in sessions:
        events = " ".join([*map(codes.__getitem__, labels), "/"])
        yield _lines("", f"<{_plain(name)}>", *textwrap.wrap(events, 100))


def _codes(labels: Iterable[str]) -> dict[str, str]:
    """Letters, digits and underscores, starting with a letter, and distinct whatever their case."""
    codes: dict[str, str] = {}
    taken = {"event"}
    for label in labels:
        spelt = re.sub(r"-$", " minus", re.sub(r"\+$", " plus", _plain(label)))
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", spelt))
        code = stem = (stem if stem[:1].isalpha() else f"c{stem}")[:LONGEST_CODE]
        number = 1
        while code.lower() in taken:
            number += 1
            code = f"{stem[: LONGEST_CODE - len(str(number)) - 1]}_{number}"
        codes[label] = code
        taken.add(code.lower())
    return codes


def _plain(text: str) -> str:
    """ASCII on one line, without the signs that end a comment, a label or a session."""
    bare = unicodedata.normalize("NFKD", text.replace("’", "'")).encode("ascii", "ignore").decode()
    return re.sub(r"[%<>/;\x00-\x1f\x7f]", "_", bare)


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\r\n" for line in lines).encode()
