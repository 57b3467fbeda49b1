"""Emails as text: a thread that was pasted or saved, and earlier emails that survive as quotations."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from annotator.formats import limits
from annotator.formats.mail.dates import written_date
from annotator.formats.mail.headings import BANNER, FIELD, Heading, heading_at, is_quoted, next_filled
from annotator.formats.mail.letters import Letter, one_line, parties, party, tidy
from annotator.formats.mail.markup import html_text
from annotator.formats.mail.quoting import not_codable
from annotator.formats.source import Source
from annotator.formats.transcripts import plain
from annotator.formats.values.times import day_comes_first

GREETING = re.compile(r"(?i:hi|hello|dear|hey|hallo|liebe|bonjour|hola)\b[^:\n]{0,40}\n")
LABEL = re.compile(r"(?:[\[(][^\])]{1,30}[\])] ?)?([^\W\d][\w .'-]{0,30}):\s")
FIRST_MARK = re.compile(r"^\s*> ?")
DEEPEST_HISTORY = 200
WEB_PAGES = (".htm", ".html")


def _text(source: Source) -> str:
    return tidy(html_text(source.text) if source.extension in WEB_PAGES else source.text)


def has_heading(text: str) -> bool:
    """Whether the text starts with an email's own header."""
    return _first_heading(tidy(text[:100_000]).split("\n")) is not None


def recognises(source: Source) -> bool:
    text = _text(source)[:100_000]
    if has_heading(text):
        return True
    if source.extension in WEB_PAGES:
        return False
    lines = text.split("\n")
    labels = Counter(match[1] for line in lines if (match := LABEL.match(line)) and not FIELD.match(line))
    # A transcript may quote an email, but its speakers take turns.
    if max(labels.values(), default=0) > 1 and len(labels) > 1 and labels.total() > len(lines) / 10:
        return False
    if any(heading_at(lines, index) for index in range(len(lines))):
        return True
    # A transcript may also open with “Hello”, or close with “All the best”.
    is_letter = len(labels) < 2 and bool(GREETING.match(text) or not_codable(text)) and not is_quoted(text)
    return is_letter and not plain.takes_turns(source)


def read(source: Source) -> Iterator[Letter]:
    if source.text.count("\n") > limits.MESSAGES:
        raise source.error(f"The thread has over {limits.MESSAGES:,} lines. Split it into shorter ones.")
    text = _text(source)
    thread = hashlib.sha256(text.encode()).hexdigest()
    whole = Letter(source.name, 1, text, thread=thread, title=source.title)
    if _first_heading(text.split("\n")) is None:
        source.notices.append(
            f"{source.name} was read as one email from an unknown sender. To name the sender, start it with "
            "“From:”, “Date:” and “Subject:” lines."
        )
        yield whole
        return
    letters = unfolded(whole)
    if any(letter.sent is None for letter in letters) and len(letters) > 1:
        source.notices.append(
            f"{source.name}: some dates are missing, or could have the day or the month first, so the order "
            "of the emails was taken from the text. Check it."
        )
    yield from letters


def _first_heading(lines: Sequence[str]) -> int | None:
    """Where the top email's own header is. A title, or the name of whoever printed it, may be above it."""
    filled = [index for index, line in enumerate(lines[:20]) if line.strip()][:8]
    for index in filled:
        if (heading := heading_at(lines, index)) and heading.form == "webmail":
            return index
    for index in filled[:3]:
        heading = heading_at(lines, index)
        if heading and heading.form == "fields" and not BANNER.match(lines[index]):
            return index
        if heading or re.search(r"[.!?,]$", lines[index].strip()) or GREETING.match(f"{lines[index]}\n"):
            break
        # A short reply, such as “Hello”, is followed by the header of the email that it answers.
        if not re.search(r"\d|(?i:thread|e-?mails?|participant|client|conversation)", lines[index]):
            break
    return None


def unfolded(letter: Letter) -> list[Letter]:
    """The letter cut at each heading into the emails that it holds, the earliest first."""
    lines = letter.text.split("\n")
    pieces = list(_pieces(lines))
    if not letter.sender.name + letter.sender.address and (top := _first_heading(lines)) and len(pieces) > 1:
        _, own_lines, heading = pieces[1]
        assert heading is not None
        pieces[:2] = [(0, lines[:top] + own_lines, heading._replace(end=heading.end + top))]
    day_first = day_comes_first(heading.fields.get("date", "") for _, _, heading in pieces if heading)
    thread = letter.thread or hashlib.sha256(letter.text.encode()).hexdigest()
    letters = []
    for number, own_lines, heading in pieces:
        text = "\n".join(own_lines).rstrip()
        if heading is None:
            letters += [replace(letter, text=text, thread=thread)] * bool(text)
            continue
        fields = heading.fields
        sent = written_date(fields.get("date", ""), day_first)
        letters.append(
            Letter(
                letter.file,
                number + 1 if letter.title else letter.line,
                text,
                sender=party(fields.get("from", "")),
                to=parties(fields.get("to", "")),
                copied=parties(fields.get("cc", "")),
                subject=one_line(fields.get("subject", "")),
                # A heading is on the clock of whoever quoted it.
                sent=sent and sent.replace(tzinfo=letter.sent.tzinfo if letter.sent else None),
                thread=thread,
                title=letter.title,
                header_length=len("\n".join(own_lines[: heading.end]).rstrip()),
                recovered=bool(letters) or not letter.title,
            )
        )
    quotes = any(h and (h.is_attribution or BANNER.match(own[0])) for _, own, h in pieces[1:])
    starts_with_reply = pieces[0][2] is None or (letters[0].is_reply and not letters[-1].is_reply)
    opens_thread = letters and letters[0].subject and not letters[0].is_reply and letters[-1].is_reply
    is_listed = any(heading and heading.form == "webmail" for _, _, heading in pieces)
    return (
        letters[::-1] if not is_listed and (starts_with_reply or (quotes and not opens_thread)) else letters
    )


def _pieces(lines: list[str]) -> Iterator[tuple[int, list[str], Heading | None]]:
    """Each email's first line, its lines, and its heading with `end` counted from that first line."""
    start = index = depth = 0
    current: Heading | None = None
    while index < len(lines):
        # Apple Mail quotes the heading too.
        if depth < DEEPEST_HISTORY and _is_quoted_heading(lines, index) and _unquote(lines, index):
            depth += 1
        heading = heading_at(lines, index)
        if heading is None or "from" not in heading.fields or heading.form == "run-on":
            index += 1
            continue
        body = next_filled(lines, heading.end)
        if heading.is_attribution and body < len(lines) and is_quoted(lines[body]):
            # A quotation with answers in or below it is part of the email that answers it.
            if depth >= DEEPEST_HISTORY or not _unquote(lines, body):
                index = heading.end
                continue
            depth += 1
        if index:
            yield start, lines[start:index], current
        start, current, index = index, heading._replace(end=heading.end - index), heading.end
    yield start, lines[start:], current


def _is_quoted_heading(lines: Sequence[str], index: int) -> bool:
    if not is_quoted(lines[index]) or (index and is_quoted(lines[index - 1])):
        return False
    return heading_at([FIRST_MARK.sub("", line) for line in lines[index : index + 12]], 0) is not None


def _unquote(lines: list[str], start: int) -> bool:
    """Take one mark off each line from `start`, if they are all quoted."""
    if not all(is_quoted(lines[index]) or not lines[index].strip() for index in range(start, len(lines))):
        return False
    lines[start:] = [FIRST_MARK.sub("", line) for line in lines[start:]]
    return True
