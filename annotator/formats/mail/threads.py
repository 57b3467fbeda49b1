"""The letters of one import as sessions: without duplicates, grouped, and in order."""

import hashlib
import textwrap
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from annotator.formats.choices import Choices
from annotator.formats.mail.directory import Directory, stated_role
from annotator.formats.mail.letters import Letter
from annotator.formats.mail.pasted import unfolded
from annotator.formats.mail.quoting import before_history, essence, with_inline_answers
from annotator.formats.source import Found
from annotator.formats.values.people import Person
from annotator.formats.values.spelling import folded
from modelsvc.corpus import Message, Session, codable_spans

OPPOSITE = {"provider": "client", "client": "provider"}
# How many earlier emails are searched for the one that a reply answers or quotes.
RECENT = 10
RECENT_WITH_SUBJECT = 500
# Up to this length, somebody may well write the same thing twice in one thread.
SHORT_ANSWER = 100
DAY = 24 * 3600


class Mail:
    def __init__(self, letters: Sequence[Letter], choices: Choices) -> None:
        self.choices = choices
        self.notices: list[str] = []
        # A bare forward has nothing of its own, so the email inside it is what was meant.
        letters = [
            each
            for letter in letters
            for each in (unfolded(letter) if self._unfolds(letter) else [letter])
            if each.text
        ] + [letter for letter in letters if not letter.text]
        self.directory = Directory(letters)
        self.letters = self._distinct(self._with_text(letters))
        hub = self.directory.hub(self.letters)
        self.hub = hub if hub and (self._chosen_role(hub) or stated_role(hub)) in (None, "provider") else None
        if attachments := sum(letter.attachments for letter in self.letters):
            self.notices.append(f"Attachments and pictures are not imported. The emails had {attachments:,}.")

    def _unfolds(self, letter: Letter) -> bool:
        is_bare_forward = letter.text and not letter.own_text and not letter.is_reply
        return not letter.header_length and bool(self.choices.unfold or is_bare_forward)

    def _with_text(self, letters: Sequence[Letter]) -> list[Letter]:
        self._left_out([letter for letter in letters if not letter.text], "with no readable text")
        return [letter for letter in letters if letter.text]

    def _left_out(self, letters: Sequence[Letter], why: str) -> None:
        places = [f"{each.file}, line {each.line}" if each.line else each.file for each in letters[:5]]
        if letters:
            count = "1 email" if len(letters) == 1 else f"{len(letters):,} emails"
            self.notices.append(f"Left out {count} {why}: {'; '.join(places)}{'; …' * (len(letters) > 5)}.")

    def _distinct(self, letters: Sequence[Letter]) -> list[Letter]:
        seen: set[str] = set()
        by_words: dict[Hashable, list[Letter]] = defaultdict(list)
        repeats = set()
        for letter in sorted(letters, key=lambda letter: letter.recovered):
            # A quoted email's time may be on another clock, so it is matched by its words and its minute.
            words, keys = essence(letter.own_text), identities(letter)
            alike = by_words[
                words, self.directory.person(letter.sender), letter.sent and letter.sent.minute % 15
            ]
            candidates = alike[-RECENT_WITH_SUBJECT:] if letter.recovered and words else ()
            if not seen.isdisjoint(keys) or any(_could_quote(letter, other) for other in candidates):
                repeats.add(id(letter))
            else:
                seen.update(keys)
                alike.append(letter)
        self._left_out([each for each in letters if id(each) in repeats], "that repeated another")
        return [letter for letter in letters if id(letter) not in repeats]

    def correspondents(self) -> tuple[Person, ...]:
        """Those who are written to or who reply, which a newsletter's sender is not."""
        parties = (
            each for letter in self.letters for each in (*letter.to, *[letter.sender] * letter.is_reply)
        )
        return tuple(dict.fromkeys(map(self.directory.person, parties)))

    def writers(self) -> set[Person]:
        return {self.directory.person(letter.sender) for letter in self.letters}

    def sessions(self) -> Iterator[Found]:
        by_thread = self.choices.group == "thread"
        groups = self._threads() if by_thread else self._correspondences()
        uncodable = []
        for letters in groups:
            as_written = letters[0].thread and len({letter.thread for letter in letters}) == 1
            if not as_written or all(letter.sent for letter in letters):
                letters.sort(key=lambda letter: letter.moment)
            messages = self._messages(letters)
            if not any(codable_spans(message.text, message.skip) for message in messages):
                uncodable += letters
                continue
            name = _thread_name(letters) if by_thread else self._correspondent_name(letters)
            yield Found(
                Session(name, "email", messages),
                letters[0].file,
                letters[0].line,
                people=self.directory.named_in(letters),
                mail_keys=tuple(map(identities, letters)),
                is_mail=True,
            )
        self._left_out(uncodable, "with only quoted text or a signature")
        if self.hub and not stated_role(self.hub) and not self._chosen_role(self.hub):
            self.notices.append("One person is in most of the emails, and was taken for the provider.")

    def _threads(self) -> list[list[Letter]]:
        roots: dict[Hashable, Hashable] = {}

        def root(key: Hashable) -> Hashable:
            while (parent := roots.setdefault(key, key)) != key:
                roots[key] = key = roots.setdefault(parent, parent)
            return key

        by_topic: dict[str, list[Letter]] = defaultdict(list)
        ids = {letter.id for letter in self.letters}
        for letter in sorted(self.letters, key=lambda letter: (letter.moment, letter.is_reply)):
            links: list[Hashable] = [key for key in (letter.id, letter.thread, *letter.references) if key]
            same_topic = by_topic[folded(letter.topic)]
            if letter.is_reply and ids.isdisjoint(letter.references) and not letter.title:
                candidates = reversed(same_topic[-RECENT_WITH_SUBJECT:])
                answered = next((other for other in candidates if self._answers(letter, other)), None)
                links += [id(answered)] * bool(answered)
            same_topic.append(letter)
            for link in links:
                roots[root(link)] = root(id(letter))
        threads = defaultdict(list)
        for letter in self.letters:
            threads[root(id(letter))].append(letter)
        return sorted(threads.values(), key=lambda letters: min(letter.moment for letter in letters))

    def _answers(self, reply: Letter, earlier: Letter) -> bool:
        """A coach gives many clients the same subject, so the people must match too."""
        mine, theirs = self.directory.between(reply), self.directory.between(earlier)
        return len(mine & theirs) > 1 or not (reply.to or earlier.to)

    def _correspondents(self, letter: Letter) -> frozenset[Person]:
        people = self.directory.between(letter)
        return frozenset(person for person in people if self._role(person) != "provider") or people

    def _correspondences(self) -> list[list[Letter]]:
        groups: dict[Hashable, list[Letter]] = defaultdict(list)
        for thread in self._threads():
            # A quoted email does not always say whom it was to, but its thread does.
            whole = frozenset().union(
                *map(self._correspondents, [each for each in thread if each.to] or thread)
            )
            for letter in thread:
                groups[(self._correspondents(letter) if letter.to else whole) or letter.thread].append(letter)
        return list(groups.values())

    def _correspondent_name(self, letters: Sequence[Letter]) -> str:
        addressed = next((letter for letter in letters if letter.to), letters[0])
        labels = sorted(person.label for person in self._correspondents(addressed))
        return textwrap.shorten(" and ".join(labels[:3]), 160, placeholder="…") or _thread_name(letters)

    def _chosen_role(self, person: Person) -> str | None:
        return self.choices.role_of(person.label) or self.choices.role_of(person.address)

    def _role(self, person: Person) -> str | None:
        if chosen := self._chosen_role(person):
            return chosen if chosen in OPPOSITE else None
        guess = "provider" if person == self.hub else "client"
        return stated_role(person) or (guess if self.hub else None)

    def _messages(self, letters: Sequence[Letter]) -> tuple[Message, ...]:
        writers = [self.directory.person(letter.sender) for letter in letters]
        roles = {person: self._role(person) for person in writers}
        if len(roles) == 2:
            for person, other in zip(roles, reversed(roles), strict=True):
                if not roles[person] and not self._chosen_role(person):
                    roles[person] = OPPOSITE.get(roles[other] or "")
        messages: list[Message] = []
        earlier: list[str] = []
        for letter, person in zip(letters, writers, strict=True):
            body = letter.text[letter.header_length :]
            skip = letter.skip
            if earlier and not letter.header_length:
                skip = with_inline_answers(letter.text, skip, earlier[-RECENT:])
            earlier.append(before_history(body))
            # A heading may give the day alone.
            sent = letter.sent.isoformat().removesuffix("T00:00:00") if letter.sent else None
            subject = letter.subject or None
            messages.append(
                Message(person.label, letter.text, roles[person], None, None, sent, subject, skip)
            )
        return tuple(messages)


def _could_quote(letter: Letter, other: Letter) -> bool:
    """Whether a letter that has another's words is that one, rather than the same answer given again."""
    if letter.subject and folded(letter.topic) != folded(other.topic):
        return False
    if letter.sent:
        return abs(letter.moment - other.moment) < DAY
    return letter.thread != other.thread or len(letter.own_text) > SHORT_ANSWER


def identities(letter: Letter) -> tuple[str, ...]:
    """Two letters that share one of these are the same email, whichever files they came in."""
    minute = letter.moment // 60 if letter.sent else None
    people = [each.address or each.name.casefold() for each in (letter.sender, *sorted(letter.to))]
    # With no date, a second “Thanks” is told from the first by its thread or its id.
    place = minute or (letter.id, letter.title and (letter.thread, letter.line), essence(letter.text))
    keys: list[object] = [(people, place, folded(letter.topic), "".join(letter.own_text.split()))]
    keys += [(letter.id, minute)] * bool(letter.id)
    return tuple(hashlib.sha256(repr(key).encode()).hexdigest() for key in keys)


def _thread_name(letters: Sequence[Letter]) -> str:
    if title := next((letter.title for letter in letters if letter.title), ""):
        return title
    topic = next((letter.topic for letter in letters if letter.topic), "No subject")
    day = f" ({letters[0].sent.date()})" if letters[0].sent else ""
    return textwrap.shorten(topic, 120, placeholder="…") + day
