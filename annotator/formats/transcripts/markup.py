"""Transcribers' notation, taken out so that only the spoken words are coded."""

import re
from collections.abc import Iterable

SOUNDS = re.compile(
    r"\b(laugh|chuckl|giggl|cough|throat|sigh|sniff|sneez|breath|inhal|exhal|cry\b|cries|crying|sobs?\b|noise"
    r"|music|applau|cheer|silen|pause|inaudib|unintellig|indistinct|unclear|cross ?-?talk|overlap|static"
    r"|beep|rings|ringing|(lip)?smack|blank_audio|sil\b|unk\b|lacht|rires?\b|risas?\b)",
    re.IGNORECASE,
)
PAUSE = r"\((?:\.{1,3}|-{1,3}|(?:\d{1,3}:)?\d{0,3}[.,]\d{0,3})\)"
# Pitch, pace, voice and overlap, in the symbols of conversation analysis.
PROSODY = re.compile("[↑↓⇗↗→↘⇘⌈⌉⌊⌋∆∇⁎⁇▁▔☺♋∬∮§◉∙∾↻≠≈≋∞≡‡⤇⤆↫ˈˌːʔ\x01-\x08]|(?<![0-9])°")
# Marks that only Jefferson's notation and GAT use. With them, square brackets hold overlapping words.
# Anyone may write “(...)”.
ANALYSTS_MARKS = re.compile(rf"(?!\(\.\.\.\)){PAUSE}|<<|\w::|[⌈⌊]")
SILENCE = re.compile(r"sil|sp|spn|#|_+|\*|\+|<p:?>|x{3}", re.IGNORECASE)


def _rules(*pairs: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in pairs]


ANYWHERE = _rules((r"\(\([^()]{0,200}\)\)|\{[^{}]{0,200}\}", " "), (PAUSE, " "))
LENGTHENING = (r"(?<=[^\W\d]):++(?!/)", "")
ANALYSED = _rules(
    (r"<<[^<>]{0,100}>|(?<!\S)(?:°[ht]{1,9}|\.h{1,9}|h{1,9}°)(?!\w)|=", " "),
    (r"[\[\]<>()´`ˇˆ¯]|£(?!\d)", ""),
    LENGTHENING,
    (r"!(\w{1,30})!", r"\1"),
)
ORTHOGRAPHIC = _rules(
    # A word may be followed by its pronunciation and its full form, as in “o~(often)[o]”.
    (r"(?<=[\w~])(?:\[[^\[\]\s]{1,60}\]|\([^()\s]{3,60}\))+", ""),
    (r"<[^<>\s]{1,30}>", " "),
    (r"(?<=\w)~", "-"),
)
CHAT = _rules(
    (r"\[[^\[\]]{0,1000}\]", " "),
    (r"↫[^↫]{0,100}↫", ""),
    (r"(?<!\S)&[=*{}]\S*|(?<!\S)0[^\s\d>]*(?![^\s>])|\b(?:xxx|yyy|www|xx|yy)\b", " "),
    (PAUSE, " "),
    (r"\+\.\.\.|\+/{1,2}\.", "…"),
    (r"\+[./!]{1,2}\?", "?"),
    (r'\+"?/?\.', "."),
    (r'(?<!\S)\+[<^,+"≈≋]', " "),
    (r"&\+([^\s<>]+)", r"\1-"),
    (r"&[-~]?(?=\w)|(?<=\S)[@$][\w:$*&+-]+|[<>()^‹›〔〕Ϋ„]|(?<=[a-z])Ἡ|(?<=[⌈⌉⌊⌋])\d", ""),
    LENGTHENING,
    (r"(?<=\w)\+(?=\w)", "-"),
    (r"(?<=\w)_(?=\w)", " "),
)


def is_sound(text: str) -> bool:
    return bool(SOUNDS.search(text))


def _applied(rules: Iterable[tuple[re.Pattern[str], str]], text: str) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    text = " ".join(PROSODY.sub("", text).split())
    return text if any(map(str.isalnum, text)) else ""


def chat_words(utterance: str) -> str:
    """What was said in a CHAT utterance. Fillers, repetitions and false starts were said, so they stay."""
    words = _applied(CHAT, " ".join(utterance.replace("<", " <").replace("+ <", "+<").split()))
    return re.sub(r" ?, (?=[.?!…])| (?=[.,?!…;]|n't\b|'(?:s|m|d|ll|re|ve)\b)", "", words).lstrip(",; ")


def uses_analysts_marks(texts: Iterable[str]) -> bool:
    return any(map(ANALYSTS_MARKS.search, texts))


def spoken_words(text: str, analysed: bool) -> str:
    """What was said in an annotation. Brackets that may hold words, such as “[name]”, stay."""
    if SILENCE.fullmatch(text.strip()):
        return ""
    text = re.sub(
        r"\[[^\[\]]{1,60}\]|(?<!\()\([^()]{1,60}\)",
        # An overlap such as “[music man]”, or a guess such as “(I could not breathe)”, is speech.
        lambda match: (
            " " if is_sound(match[0]) and match[0].count(" ") < (1 if analysed else 3) else match[0]
        ),
        text,
    )
    return _applied([*ANYWHERE, *(ANALYSED if analysed else ORTHOGRAPHIC)], text)
