"""Signatures, footers and “Sent from my phone”, among an email's own lines."""

import re
from collections.abc import Sequence

from annotator.formats.mail.headings import RULE
from annotator.formats.values.people import PARTICLES, name_words

DEVICE = (
    r"(?:iphone|ipad|ipod|android|blackberry|samsung|galaxy|huawei|(?:smart|cell ?)?phone|mobile?|tablet"
    r"|outlook|gmail|yahoo|aol|windows|mail|mobilgerät|handy|móvil|cell)\b"
)
SENT = r"(?:sent|envoyé|enviado|inviato|verzonden|verstuurd|skickat|sendt|wysłane|lähetetty|отправлено)"
FROM = r"(?:from|via|with|by|using|depuis|de|desde|do|da|dal|met|vanaf|från|fra|z|с|из)"
SENT_FROM = re.compile(
    rf"\W{{0,2}}(?:{SENT} {FROM} (?:\S+ ){{0,3}}\W?{DEVICE}(?:[^.,?!]{{0,40}}|.*\b(?:excuse|typo|brevity).*)"
    r"|(?:von meinem|diese nachricht wurde von meinem) .{1,60} gesendet|gesendet (?:von|mit) .{1,40}"
    r"|quoted text hidden"
    r"|(?:get|download|obtenir|télécharger|obtener) \W?outlook (?:for|pour|para) .*"
    r"|(?:從我的|发自我的) ?\w+ ?(?:傳送)?|\w+から送信)\W{0,2}",
    re.IGNORECASE,
)
# Enough only among the last lines.
PERHAPS_SENT_FROM = re.compile(
    rf"\W{{0,2}}(?:{SENT} {FROM} (?:\S+ ){{0,2}}[^\s.?!]+|(?:from my|someone from) {DEVICE}(?: \S+)?)",
    re.IGNORECASE,
)
FOOTER = re.compile(
    r"\W*(?:(?:confidentiality|privacy|legal) (?:notice|statement|note)|disclaimer:"
    r"|(?:this|the information (?:contained )?in this) (?:e-?mail|message|communication|transmission)\b"
    r".{0,200}(?:intended (?:only|solely|recipient|for the)|privileged|scanned|checked for viruses"
    r"|(?:is|are|contain) confidential.{0,300}(?:recipient|in error|addressee))"
    r"|if you (?:are not the intended recipient|have received this \S+ in error)"
    r"|you (?:received|are receiving) this (?:e-?mail|message) because|to unsubscribe\b"
    r"|please consider the environment|caution: this e-?mail originated|\S+ mailing list \S+(?:@| at )"
    r"|diese e-?mail enthält vertrauliche|ce (?:message|courriel) .{0,100}confidentiel)",
    re.IGNORECASE,
)
FORMAL = (
    r"(?:with )?(?:(?:kind(?:est)?|best|warm(?:est)?|many) )?(?:regards|wishes)"
    r"|(?:all the |my )?(?:very )?best"
    r"|(?:yours )?(?:sincerely|faithfully|truly)(?: yours)?|yours|cheers|warmly|respectfully|br|mfg|lg"
    r"|(?:mit )?(?:freundlichen?|viele|liebe|beste|herzliche) gr(?:ü|ue)(?:ß|ss)en?|gru(?:ß|ss)"
    r"|(?:bien )?cordialement|(?:un )?saludos?(?: cordiales)?|atentamente|(?:met )?vriendelijke groet(?:en)?"
    r"|groet(?:en|jes)|(?:cordiali|distinti) saluti|atenciosamente|med vänliga? hälsning(?:ar)?|mvh"
)
# These may say something worth a code, so only the name after them is a signature.
WARM = (
    r"(?:many )?thanks?(?: you)?(?: again| so much| a lot)?|take care|(?:talk|speak|chat)(?: to you)? soon"
    r"|love|good luck|be well|bye|danke|merci|gracias"
)
CLOSING = re.compile(rf"(?:({FORMAL})|{WARM})(?:[,.!]*|[,!] +(?P<name>[^,.!]{{2,40}}))", re.IGNORECASE)
CONTACT = re.compile(r"@|https?:|www\.|\d{3}[ .-]?\d{3}|(?i:^(?:ph|tel|phone|fax|mob|mobile|ext)\b)|\|")
LINK_TARGET = re.compile(r"<(?:https?|mailto):[^<>]*>")
POSTSCRIPT = re.compile(r"p\.? ?p?\.?s\b", re.IGNORECASE)
FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Yy]ou|[Ww]e)\b|\?$")
# Sentences that stand in a signature: working days, pronouns, a motto.
STANDING = re.compile(
    r"(?i:(?:please note:? )?(?:my (?:usual |normal )?(?:working|office) (?:days|hours)|my pronouns"
    r"|I (?:usually |only )?work (?:part[- ]time|flexibly)))|[\"“].{10,150}[\"”] ?[-–—~] ?[A-Z]"
)
BARE_NAME = re.compile(r"[.!?)]\n(?:\n+|(?=.* [xX]+$))([^\W\d_][^\W\dA-Z_]{1,19})(?: [xX]{1,3})?$")
PICTURES = re.compile(r"(?:\[(?:cid|image):[^\[\]]*\] ?)+")
# With a capital and a line to itself, each of these stands where a name might.
REMARKS = """keep stay have take enjoy see talk speak well great yes yeah yep nope ok okay sure fine done
sorry oh please so anyway also however hmm wow ugh sigh phew oops greetings congratulations congrats welcome
onward onwards goodbye goodnight bye cheers love hugs regards sincerely best hiya hey dear hallo bonjour hola
ciao sadly honestly actually unfortunately finally first firstly now today yesterday update progress"""
REMARK = frozenset(REMARKS.split())
SMALL_PRINT = re.compile(r"(?i)mail|message|information|virus|confidential|registered|privacy|recipient")
OWN_WORDS = re.compile(rf"\b(?:I|[Mm]y|me)\b|\?$|^(?i:{POSTSCRIPT.pattern})")
LONGEST_SIGNATURE = 12
LONGEST_FOOTER = 30


def signature_lines(lines: Sequence[str], sender: str) -> set[int]:
    lines = [LINK_TARGET.sub("", line).strip() or line.strip() for line in lines]
    found = {index for index, line in enumerate(lines) if len(line) < 200 and SENT_FROM.fullmatch(line)}
    found |= {index for index, line in enumerate(lines) if PICTURES.fullmatch(line)} | _footers(lines)
    rest = [index for index, line in enumerate(lines) if line and index not in found]
    while len(rest) > 1 and PERHAPS_SENT_FROM.fullmatch(lines[rest[-1]]):
        found.add(rest.pop())
    rest = rest[: next((n for n, index in enumerate(rest) if n and POSTSCRIPT.match(lines[index])), None)]
    last = rest[-LONGEST_SIGNATURE - 1 :]
    start = _signature_start([lines[index] for index in last], sender, may_be_first=last != rest)
    if 1 < start < len(last) and RULE.match(lines[last[start - 1]]):
        start -= 1
    return found | set(last[start:])


def _footers(lines: Sequence[str]) -> set[int]:
    found: set[int] = set()
    start = 0
    for end, line in enumerate([*lines, ""]):
        if line and not RULE.match(line):
            continue
        if FOOTER.match(" ".join(lines[start:end])[:1000]):
            # Below a closing, a mail server's footer often runs to further paragraphs.
            runs_on = (
                len(lines) - end < LONGEST_FOOTER
                and any(map(CLOSING.fullmatch, lines[max(1, start - LONGEST_FOOTER) : start]))
                and all(map(_is_small_print, "\n".join(lines[end:]).split("\n\n")))
            )
            first = start - bool(start and lines[start - 1])
            found.update(range(first, len(lines) if runs_on else end + bool(line)))
        start = end + 1
    return found


def _is_small_print(paragraph: str) -> bool:
    has_words = any(map(str.isalpha, paragraph))
    return not has_words or (bool(SMALL_PRINT.search(paragraph)) and not OWN_WORDS.search(paragraph))


def _signature_start(lines: Sequence[str], sender: str, may_be_first: bool) -> int:
    for index, line in enumerate(lines):
        below = lines[index + 1 :]
        opens_list = index and lines[index - 1].endswith(":")
        if line in ("--", "__") and not opens_list and not any(map(_is_prose, below)):
            return index
        if not (index or may_be_first):
            continue
        closing = CLOSING.fullmatch(line)
        # Under a closing and the sender's own name, a motto or a line of opening hours is no surprise.
        is_sure = closing and below and _names(below[0], sender) and any(map(CONTACT.search, below))
        if not all(_is_detail(each) or (is_sure and not FIRST_PERSON.search(each)) for each in below):
            continue
        if closing:
            signed = closing["name"] or (below[0] if below else "")
            if closing[1] and (not signed or is_name(signed.split(",")[0]) or _names(signed, sender)):
                return index
            if not closing["name"] and is_name(signed):
                return index + 1
        elif _names(line, sender) or (
            # One dash starts a name, but several start the items of a list.
            re.match("[-–—~]+[A-Z]", line) and is_name(line) and lines[index - 1][0] != line[0] and not below
        ):
            return index
    return len(lines)


def is_name(line: str) -> bool:
    words = line.strip("-–—~ ,").removesuffix(" x").split()
    capitals = all(word[0].isupper() or word in PARTICLES.split() for word in words)
    is_short = 0 < len(words) <= 4 and words[0].casefold() not in REMARK
    return is_short and capitals and not re.search(r"[\d:!@]|\?$|\w{3}\.$", line)


def _names(line: str, sender: str) -> bool:
    """Whether the line is only the sender's name, or part of it."""
    words = set(name_words(line.split(",")[0]))
    return bool(words) and len(line) < 50 and words <= set(name_words(sender)) and _is_detail(line)


def _is_prose(line: str) -> bool:
    if STANDING.match(line):
        return False
    return len(line.split()) > 5 and bool(FIRST_PERSON.search(line)) and not CONTACT.search(line)


def _is_detail(line: str) -> bool:
    """A name, post, address or number, rather than a sentence."""
    if STANDING.match(line):
        return True
    if FIRST_PERSON.search(line) or len(line) > 150:
        return False
    words = line.split()
    mostly_capitals = sum(word[0].islower() for word in words) <= len(words) / 2
    ends_sentence = re.search(r"(?:\b[a-z]\w+\.|!)$", line)
    return bool(CONTACT.search(line)) or (not ends_sentence and (mostly_capitals or len(words) <= 3))


def signed_name(lines: Sequence[str]) -> str:
    """The name with which an email's own lines are signed, or nothing."""
    filled = [line.strip() for line in lines if line.strip()][-LONGEST_SIGNATURE - 8 :]
    for index, line in enumerate(filled[1:], 1):
        closing = CLOSING.fullmatch(line)
        if closing or line == "--":
            name = (closing and closing[1] and closing["name"]) or "".join(filled[index + 1 : index + 2])
        else:
            dashed = re.match("[-–—~]+[A-Z]", line) and filled[index - 1][0] != line[0]
            name = line if dashed and not "".join(filled[index + 1 : index + 2]).startswith(line[0]) else ""
        name = re.split(r",| \| ", name.title() if line == "--" and " " not in name else name)[0]
        if is_name(name) and not CLOSING.fullmatch(name) and not POSTSCRIPT.match(name):
            return name.strip("-–—~ ")
    # With no closing, one word that stands apart below the last sentence is a name.
    ending = (line.strip() for line in lines[-LONGEST_SIGNATURE:] if not SENT_FROM.fullmatch(line[:200]))
    match = BARE_NAME.search("\n".join(ending).rstrip()[-60:])
    return match[1] if match and is_name(match[1]) and not CLOSING.fullmatch(match[1]) else ""
