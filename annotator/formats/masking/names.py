"""Finding known people's names in text, without taking “I will” for Will."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from annotator.formats.masking.patterns import UNSPACED
from annotator.formats.masking.terms import Terms
from annotator.formats.values.people import GENERIC, PARTICLES, Person, name_words, plain, words_of

# Names that are also everyday words. They count only with a capital, and where a name could stand.
EVERYDAY_WORDS = """an april art august autumn baker ball banks bell berry best bill bird black blue bob
bond brook brown bush buck butler can case chance chase cherry chin chip church clay cliff cook crystal
daisy dawn day do drew early faith field fine fish ford fox frank free gene glass go gold good grace grant
gray green guy hall hand hardy he heath hill holly honey hope house hunt hunter iris ivy jack jan joy june
king lane law lee lily little long love low ma major mark max may miles mills moon morning new nick no north
olive page paige park pat patience pearl penny pepper pool power price ray read red rice rich rob rock rose
ruby sage sandy sat sharp short skip sky small smart snow so song spring star still stone street strong sue
summer sun sunny sweet swift wade walker wall ward waters way weeks well wells west white will winter wise
wood woods young"""
EVERYDAY = frozenset(EVERYDAY_WORDS.split())
# A sender with one of these in its name is a service, though a person's name may stand beside it.
ORGANISATION_WORDS = """team clinic centre center hospital support service services program programme
project study trial university department office inc ltd corp company group health wellness newsletter
notifications active better change daily diet eat eating fit food habits healthy life living weight coaching
nutrition diabetes loss quit smoking walk walking move step steps mind body heart sleep lifestyle results
weekly with up our in to nhs hospitals foundation surgery practice medical council
fresh start new first well feel stop smoke free care be get go good great"""
ORGANISATION = frozenset(ORGANISATION_WORDS.split())
LONGEST_NAME = 8
RESPELT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "'": "", "’": ""})
PARTICLE = frozenset(PARTICLES.split())
WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963])+")
# “Will you”, “Hope that” and “Mark your calendar” open a sentence with a verb.
VERB_GOES_ON = re.compile(
    r"(?: (?:you|I|we|he|she|they|it|the|a|an|this|that|these|your|my|all|to|be|do|so|not|everything|things"
    r"|for|job|luck|done|work|try|morning|news|regards|wishes|of)\b|['’]t\b)"
)
BEFORE_MONTH = re.compile(
    r"(?:\b(?:in|since|until|by|of|last|next|this|early|late|mid)[ -]|\d(?:\w\w|\.)? )$"
)
MONTHS = {"jan", "april", "may", "june", "august"}
GREETED = re.compile(r"(?i:\b(?:hi|hello|hey|dear),? |\b(?:thanks|regards|cheers|best)(?:,\s{1,4}|\n))$")
IN_HEADING = re.compile(r'"? (?:wrote:|<\S+@)')
BETWEEN_PARTS = re.compile(
    rf"[-'’_.]|,? (?:[A-Z]\.? |(?:{PARTICLES.replace(' ', '|')}) ){{0,2}}(?:[OD]['’])?"
)
BEFORE_NAME = re.compile(r"\b(?:[OD]['’]|[A-HJ-Z]\. ?)$")
RELATIONS = (
    "wife|husband|partner|(?:grand|step)?(?:son|daughter|mother|father)|(?:sister|brother)(?:-in-law)?|mum|mom|dad"
    "|grandma|grandpa|aunt|uncle|niece|nephew|cousin|(?:boy|girl)?friend|fiancée?|boss|colleague|neighbou?r|carer"
    "|GP|doctor|nurse"
)
INTRODUCED = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof|Herr|Frau|Mme)\.?|\b[Mm]y name(?: is|['’]s)"
    r"|\b(?:Hi|Hello|Hey)\b[^.\n]{0,20}[,!] (?i:this is|it['’]?s)(?=(?: [A-Z][\w'’-]+){1,2} here\b)"
    r"|\b[Tt]his is(?=(?: [A-Z][\w'’-]+){1,2}, your\b)"
    rf"|\b(?:[Mm]y|[Oo]ur|[Yy]our|[Hh]is|[Hh]er) (?:{RELATIONS}),?) "
    # Only looked at, since in “my friend Dr Patel” it introduces a name itself.
    r"(?=((?:[OD]['’])?[A-ZÀ-Þ][a-zß-ÿ][\w-]*(?: [A-ZÀ-Þ][a-zß-ÿ][\w-]*)?))"
)
LONGEST_REMEMBERED_NAME = 3
PLURAL = re.compile(r"(.+(?:[sxz]|ch|sh))es|(.{3,})s")


@dataclass(eq=False)
class Named:
    """Somebody to mask: what they are known by across imports, and the words of their names."""

    address: str
    name: str
    words: set[str] = field(default_factory=set)
    # Words that may not be names at all, such as those of an address. They need a capital.
    doubtful: set[str] = field(default_factory=set)


class Names:
    def __init__(self, people: Iterable[Person], others: "Names | None" = None) -> None:
        """`others` are people in the import's other sessions, who may be mentioned in this one."""
        self._others = others
        self.by_label: dict[str, Named] = {}
        self._by_word: dict[str, list[Named]] = defaultdict(list)
        self._odd: dict[str, Named] = {}
        for person in people:
            self._add(person)
        self._odd_terms = Terms.listed(self._odd)

    def _add(self, person: Person) -> None:
        named = Named(person.address, name_key(person.label) * ("@" not in person.label))
        names = [name for name in (person.label, *person.aliases) if "@" not in name]
        for name in names:
            for number, piece in enumerate(re.split(r"\(| [|–-] | (?:at|from|via) ", name)):
                words = name_words(piece)
                # After a person's name comes their employer, as in “Lee, Jo (Leeds Teaching Hospitals)”.
                if (
                    number
                    and named.words
                    and (len(words) > 2 or not ORGANISATION.isdisjoint(words_of(piece)))
                ):
                    continue
                if not ORGANISATION.isdisjoint(words_of(piece)):
                    named.doubtful.update(set(words) - ORGANISATION - EVERYDAY)
                    continue
                is_sure = name == person.label and number == 0
                (named.words if is_sure else named.doubtful).update(words, ["".join(words)])
                named.doubtful.update(name_words(piece.translate(RESPELT)))
                # Al, Le and Van are names in their own right when they have a capital.
                named.doubtful.update(PARTICLE.intersection(plain(w) for w in piece.split() if w.istitle()))
        mailbox = person.address.partition("@")[0]
        if "-" not in mailbox and ORGANISATION.isdisjoint(words_of(mailbox)):
            named.doubtful.update(word for word in name_words(mailbox) if len(word) > 2)
            # A mailbox that is built on the name, such as “jbloggs”, is no other word.
            long = [word for word in named.words if len(word) > 4 and word not in EVERYDAY]
            named.words.update(word for word in name_words(mailbox) if any(part in word for part in long))
        named.words.discard("")
        named.doubtful.discard("")
        if not person.address:
            if not named.words | named.doubtful:
                return
            named = self._same_as(named)
        self.by_label.setdefault(person.label, named)
        for word in named.words | named.doubtful:
            self._by_word[word] += [named] * (named not in self._by_word[word])
        for name in names:
            # In “Megan Child”, the second word is a name only beside the first.
            if (
                name_words(name)
                and ORGANISATION.isdisjoint(words_of(name))
                and words_of(name)[-1] in GENERIC.split()
            ):
                self._odd[" ".join(name.casefold().split())] = named
            for part in (name, "".join(name.split()), *name.split()):
                if UNSPACED.search(part) and len(part) > 1:
                    self._odd[part.casefold()] = named
                # Old mailing list archives put “?” for each accented letter.
                elif 0 < sum(not letter.isascii() for letter in part) < len(part) / 3:
                    self._odd[part.encode("ascii", "replace").decode().casefold()] = named

    def _same_as(self, named: Named) -> Named:
        """“Jo” is the Jo Bloggs who is already known, but “Sam Bloggs” is somebody else."""
        words = set(named.name.split())
        for other in (other for word in sorted(words) for other in self._by_word.get(word, ())):
            known = set(other.name.split()) or other.words or other.doubtful
            if words <= other.words | other.doubtful or known <= words:
                other.doubtful |= named.words | named.doubtful
                return other
        return named

    def find(self, text: str, any_case: bool = False) -> Iterator[tuple[int, int, Named]]:
        """Each name, with the parts of a full name joined. Ids and file names are matched in `any_case`."""
        for start, end in self._odd_terms.find(text):
            if named := self._odd.get(" ".join(text[start:end].casefold().split())):
                yield start, end, named
        run: list[re.Match[str]] = []
        candidates: list[Named] = []
        for match in WORD.finditer(text):
            if not (owners := self._owners(plain(match[0]))):
                yield from self._family(text, match)
                continue
            shared = [named for named in candidates if named in owners]
            if shared and len(run) < LONGEST_NAME and _continues(text, run, match):
                run, candidates = [*run, match], shared
                continue
            yield from self._settled(text, run, candidates, any_case)
            run, candidates = [match], owners
        yield from self._settled(text, run, candidates, any_case)

    def _family(self, text: str, match: re.Match[str]) -> Iterator[tuple[int, int, Named]]:
        """The name in “the Okafors” or “the Joneses”, but not in “Does it?” for a Doe."""
        plural = PLURAL.fullmatch(match[0]) if match[0].endswith("s") else None
        if not plural:
            return
        stem = plural[1] or plural[2]
        name, before = plain(stem), text[max(0, match.start() - 5) : match.start()]
        after_the = re.search(r"(?i)\bthe\s$", before)
        if stem[0].isupper():
            is_name = after_the or (name not in EVERYDAY and (len(name) > 4 or re.search(r"\w $", before)))
        else:
            is_name = after_the and name not in EVERYDAY and len(name) > 3
        owners = [named for named in self._owners(name) if name in named.words or stem[0].isupper()]
        if is_name and owners:
            yield match.start(), match.start() + len(stem), owners[0]

    def _owners(self, word: str) -> list[Named]:
        own = self._by_word.get(word, [])
        return own + self._others._by_word.get(word, [])[:20] if self._others else own

    def _settled(
        self, text: str, run: list[re.Match[str]], candidates: list[Named], any_case: bool
    ) -> Iterator[tuple[int, int, Named]]:
        if not run:
            return
        named, start, end = candidates[0], run[0].start(), run[-1].end()
        is_own = named in self._by_word.get(plain(run[0][0]), ())
        words = {plain(match[0]) for match in run}
        sure = (is_own or len(words) > 1) and any(
            word in named.words and word not in EVERYDAY and (len(word) > 2 or len(words) > 1)
            for word in words
        )
        capitals = len(words) > 1 and all(match[0][0].isupper() for match in run)
        if sure or capitals or (any_case and is_own) or any(_stands_as_name(text, match) for match in run):
            before = BEFORE_NAME.search(text[max(0, start - 4) : start])
            yield start - len(before[0] if before else ""), end, named


def _continues(text: str, run: list[re.Match[str]], match: re.Match[str]) -> bool:
    """In “Jo will call”, only the first word is a name, even if she is Jo Will."""
    word, last = match[0], run[-1][0]
    is_everyday = plain(word) in EVERYDAY or plain(last) in EVERYDAY
    if plain(word) == plain(last) or (is_everyday and word[0].isupper() != last[0].isupper()):
        return False
    return bool(BETWEEN_PARTS.fullmatch(text, run[-1].end(), match.start()))


def _stands_as_name(text: str, match: re.Match[str]) -> bool:
    word, before = match[0], text[max(0, match.start() - 12) : match.start()]
    if GREETED.search(before) and not VERB_GOES_ON.match(text, match.end()):
        return True
    if IN_HEADING.match(text, match.end()) or before.endswith(("--\n", "-- \n")):
        return True
    if not word[0].isupper() or (len(word) == 2 and word.isupper()):
        return False
    if plain(word) in MONTHS and (BEFORE_MONTH.search(before) or re.match(r",? \d", text[match.end() :][:4])):
        return False
    opens_sentence = not re.search(r"[\w,] $", before)
    return not (opens_sentence and plain(word) in EVERYDAY and VERB_GOES_ON.match(text, match.end()))


def name_key(name: str) -> str:
    return " ".join(sorted(name_words(name)))


def capitalised(text: str) -> list[str]:
    """Each run of a few words with capitals, which may be somebody's name. The longest come first."""
    words = [match for match in WORD.finditer(text) if match[0][0].isupper() and name_words(match[0])]
    runs = (
        words[first : first + length]
        for length in range(LONGEST_REMEMBERED_NAME, 0, -1)
        for first in range(len(words) - length + 1)
    )
    names = (
        " ".join(word[0] for word in run)
        for run in runs
        if all(BETWEEN_PARTS.fullmatch(text, one.end(), other.start()) for one, other in pairwise(run))
    )
    return list(dict.fromkeys(names))


def introduced(text: str) -> list[str]:
    """Names that the words before them give away, as in “Dr Patel” and “my wife Ana”."""
    return INTRODUCED.findall(text)
