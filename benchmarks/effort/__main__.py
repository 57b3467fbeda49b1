"""Count the gestures that turn proposals into Switchboard's gold coding, and print Markdown tables.

TURNMARK_SHARED=FOLDER python -m benchmarks.effort [--split dev] [--first N]
"""

import argparse
import io
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from benchmarks.corpora import load
from benchmarks.editor_site import chromium, installation, signed_in
from benchmarks.effort import pricing, replaying
from benchmarks.tables import print_rows
from modelsvc.corpus import Session, by_message
from tests.processes import Server

# Each corpus's title and built-in codebook.
CORPORA = {"swda-damsl": ("DAMSL tags", "damsl"), "swda-rare": ("Nasreen's tags", "rare-da")}
# A coder for each way of working.
CODERS = {"kim": "confirming", "lee": "jumping", "ada": "pointing"}
# Each row's way of working, and the gestures that it counts if not all.
ROWS = {
    "mouse, corrections only": ("pointing", "correcting"),
    "mouse, accepting every screen too": ("pointing", None),
    "keys, corrections only": ("jumping", "correcting"),
    "keys, reaching each correction too": ("jumping", None),
    "keys, accepting every segment too": ("confirming", None),
}


@dataclass
class Effort:
    segments: int = 0
    corrections: Counter[str] = field(default_factory=Counter)
    gestures: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def per_hundred(self, count: int) -> str:
        return f"{100 * count / self.segments:.1f}"

    def beside_peers(self, way: str, purpose: str | None) -> str:
        made = self.gestures[way][purpose] if purpose else self.gestures[way].total()
        cheapest = min(pricing.gestures(peer, self.corrections) for peer in pricing.GESTURES)
        return f"{self.per_hundred(made)} ({made / cheapest:.2f})"


def conversations(corpus: str, split: str) -> list[Session]:
    return [each for each in load(corpus, split) if split != "test" or each.meta.get("standard_test")]


def prepare(corpus: str, sessions: list[Session]) -> list[tuple[pricing.Marks, dict[str, int]]]:
    """Each session's gold marks, and each coder's coding. Nothing is submitted, so nothing is learned."""
    from annotator.actions import importing
    from annotator.formats import jsonl
    from annotator.queries.codebook import ProjectCodes
    from tests.study import Study, run_jobs

    study = Study(*CORPORA[corpus])
    uncoded = b"".join(jsonl.write(replace(session, codings=()) for session in sessions))
    importing.import_files(study.project, [("calls.jsonl", io.BytesIO(uncoded))])
    run_jobs()
    ids, prepared = ProjectCodes(study.project.pk).ids, []
    for session in sessions:
        codings = {coder: study.open(coder, session.id) for coder in CODERS}
        if any(coding.proposal.is_by_rules for coding in codings.values()):
            sys.exit("The starters proposed nothing. Is the encoder there? See docs/models.md.")
        segments = by_message(session.codings[0].segments, len(session.messages))
        gold = [[(segment.start, ids[segment.code]) for segment in own] for own in segments]
        prepared.append((gold, {coder: coding.pk for coder, coding in codings.items()}))
    return prepared


def measure(corpus: str, sessions: list[Session], cookies: dict[str, str]) -> Effort:
    effort, prepared = Effort(), prepare(corpus, sessions)
    with Server({}, "--no-workers") as server, chromium() as browser:
        contexts = {coder: signed_in(browser, server.url, cookies[coder]) for coder in CODERS}
        for session, (gold, codings) in zip(sessions, prepared, strict=True):
            print(corpus, session.id, file=sys.stderr)
            proposed = replaying.marks_in(replaying.document(contexts["kim"], server.url, codings["kim"]))
            effort.segments += sum(map(len, gold))
            effort.corrections += pricing.corrections(proposed, gold)
            for coder, way in CODERS.items():
                made = replaying.replay(contexts[coder], server.url, codings[coder], gold, way)
                effort.gestures[way] += made
    return effort


def print_tables(efforts: dict[str, Effort]) -> None:
    columns = [f"{CORPORA[corpus][0]}, {effort.segments:,} segments" for corpus, effort in efforts.items()]
    found = efforts.values()
    kinds = {"recode": "Recodes", "split": "Splits", "merge": "Merges", "move": "Boundary moves"}
    print_rows(
        ["Corrections per 100 segments", *columns],
        ([title, *(e.per_hundred(e.corrections[kind]) for e in found)] for kind, title in kinds.items()),
    )
    peers = (
        [f"{peer}, corrections only", *(e.per_hundred(pricing.gestures(peer, e.corrections)) for e in found)]
        for peer in pricing.GESTURES
    )
    own = (
        [f"Turnmark, {title}", *(e.beside_peers(*counted) for e in found)] for title, counted in ROWS.items()
    )
    print_rows(["Gestures per 100 segments (over the cheaper peer's)", *columns], [*peers, *own])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--split", choices=["test", "dev"], default="test")
    parser.add_argument("--first", type=int, metavar="N", help="only so many conversations")
    options = parser.parse_args()
    with installation(*CODERS) as cookies:
        efforts = {
            corpus: measure(corpus, conversations(corpus, options.split)[: options.first], cookies)
            for corpus in CORPORA
        }
    print_tables(efforts)


if __name__ == "__main__":
    main()
