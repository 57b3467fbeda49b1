"""Proposed boundaries and codes, from models or from rules. Light: the models bring their own libraries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from modelsvc.corpus import GRAINS, CodeRoles, Message, Segment, Session, spans_from_starts
from modelsvc.errors import UserError, check_choice
from modelsvc.examples import Passage, dialogue_of, dialogue_of_turns, passages_of
from modelsvc.grouping import in_groups
from modelsvc.progress import Progress, part, silent
from modelsvc.protocols import LIKELIEST, Gaps, Likeliest, Segmenter, Tagger
from modelsvc.segmenters.rules import JOINED, RuleSegmenter

# Further places to split are offered from this probability up.
WORTH_OFFERING = 0.05


@dataclass(frozen=True, slots=True)
class ProposedSegment:
    start: int
    end: int
    code: str | None = None
    likeliest: Likeliest = ()


@dataclass(frozen=True, slots=True)
class ProposedMessage:
    segments: tuple[ProposedSegment, ...]
    # Further places to split, best first: (first character of the would-be segment, probability).
    splits: tuple[tuple[int, float], ...] = ()


def propose(
    sessions: Sequence[Session],
    codes: CodeRoles,
    *,
    segmenter: Segmenter | None = None,
    tagger: Tagger | None = None,
    grain: str = "act",
    progress: Progress = silent,
) -> list[list[ProposedMessage]]:
    """A proposal for each message of each session. A session's first coding, if any, fixes its boundaries."""
    check_choice("The grain", grain, GRAINS)
    segmenter = segmenter or RuleSegmenter(grain)
    proposals: list[list[ProposedMessage]] = []
    for group in in_groups(sessions, lambda session: session.characters):
        report = part(progress, len(proposals) / len(sessions), (len(proposals) + len(group)) / len(sessions))
        report(0, "Proposing")
        passages = [passages_of(session, session.codings[:1]) for session in group]
        cut = _segment(group, passages, segmenter, part(report, 0, 0.8))
        if tagger:
            cut = _add_codes(group, passages, cut, tagger, codes, part(report, 0.8, 1))
        for session, messages in zip(group, cut, strict=True):
            if segmenter.tuned.get("joins") and not session.codings:
                messages = [_join_thoughts(*pair) for pair in zip(session.messages, messages, strict=True)]
            proposals.append(messages)
    return proposals


def tag_next(
    tagger: Tagger, messages: Sequence[Message], earlier_codes: Sequence[str | None], codes: CodeRoles
) -> Likeliest:
    """The likeliest codes of the last message, from left context alone. Each message is one utterance.

    `earlier_codes` line up with the messages from the first. Those missing or None are predicted.
    """
    if not messages or not messages[-1].text.strip():
        raise UserError("There is no utterance to tag.")
    if len(earlier_codes) >= len(messages):
        raise UserError("There are more earlier codes than earlier utterances.")
    known = dict(enumerate(earlier_codes))
    dialogue = dialogue_of_turns([(message, known.get(index)) for index, message in enumerate(messages)])
    return tagger.tag([dialogue], codes, silent, given=True)[0][-1]


def _segment(
    sessions: Sequence[Session],
    passages: Sequence[Sequence[Passage]],
    segmenter: Segmenter,
    progress: Progress,
) -> list[list[ProposedMessage]]:
    gaps, threshold = segmenter.gaps(passages, progress), segmenter.tuned["threshold"]
    proposals = []
    for session, own, found in zip(sessions, passages, gaps, strict=True):
        cuts = [p.cuts[0] if p.cuts else boundaries(g, threshold) for p, g in zip(own, found, strict=True)]
        proposals.append(_cut_messages(session, own, found, cuts))
    return proposals


def boundaries(gaps: Gaps, threshold: float) -> frozenset[int]:
    return frozenset(at for at, chance in gaps if chance >= threshold)


def _cut_messages(
    session: Session, passages: Sequence[Passage], gaps: Sequence[Gaps], chosen: Sequence[frozenset[int]]
) -> list[ProposedMessage]:
    """Cut each passage at the chosen places, and offer the other gaps as splits."""
    starts: list[list[int]] = [[] for _ in session.messages]
    splits: list[Gaps] = [[] for _ in session.messages]
    for passage, own, cuts in zip(passages, gaps, chosen, strict=True):
        starts[passage.message] += [passage.offset + at for at in (0, *sorted(cuts))]
        splits[passage.message] += [
            (passage.offset + at, round(chance, 3))
            for at, chance in own
            if chance >= WORTH_OFFERING and at not in cuts
        ]
    return [
        ProposedMessage(
            tuple(
                ProposedSegment(*span) for span in spans_from_starts(message.text, message.skip, own_starts)
            ),
            _best_first(own_splits),
        )
        for message, own_starts, own_splits in zip(session.messages, starts, splits, strict=True)
    ]


def _best_first(splits: Gaps) -> tuple[tuple[int, float], ...]:
    return tuple(sorted(splits, key=lambda split: (-split[1], split[0])))


def _add_codes(
    sessions: Sequence[Session],
    passages: Sequence[Sequence[Passage]],
    cut: Sequence[Sequence[ProposedMessage]],
    tagger: Tagger,
    codes: CodeRoles,
    progress: Progress,
) -> list[list[ProposedMessage]]:
    dialogues = [
        dialogue_of(
            session, own, (Segment(i, s.start, s.end) for i, m in enumerate(messages) for s in m.segments)
        )
        for session, own, messages in zip(sessions, passages, cut, strict=True)
    ]
    ranked = (likeliest for own in tagger.tag(dialogues, codes, progress) for likeliest in own)
    return [
        [
            replace(m, segments=tuple(_coded(s.start, s.end, next(ranked)) for s in m.segments))
            for m in messages
        ]
        for messages in cut
    ]


def _coded(start: int, end: int, likeliest: Likeliest) -> ProposedSegment:
    return ProposedSegment(start, end, likeliest[0][0] if likeliest else None, likeliest)


def _join_thoughts(message: Message, proposed: ProposedMessage) -> ProposedMessage:
    """Join neighbouring sentences that have the same code, and offer the joins as places to split."""
    runs: list[list[ProposedSegment]] = []
    splits = list(proposed.splits)
    for segment in proposed.segments:
        last = runs[-1][-1] if runs else None
        skipped = last and any(last.end <= start < segment.start for start, _ in message.skip)
        if last and segment.code is not None and segment.code == last.code and not skipped:
            runs[-1].append(segment)
            splits.append((segment.start, JOINED))
        else:
            runs.append([segment])
    joined = tuple(_coded(run[0].start, run[-1].end, _mean_likeliest(run)) for run in runs)
    return ProposedMessage(joined, _best_first(splits))


def _mean_likeliest(run: Sequence[ProposedSegment]) -> Likeliest:
    totals: dict[str, float] = defaultdict(float)
    for segment in run:
        for code, chance in segment.likeliest:
            totals[code] += chance / len(run)
    best = sorted(totals.items(), key=lambda pair: -pair[1])[:LIKELIEST]
    return tuple((code, round(chance, 4)) for code, chance in best)
