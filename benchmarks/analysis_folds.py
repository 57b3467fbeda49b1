"""Write AnnoMI with out-of-fold proposals for codes: each session is tagged by a model that never read it.

OMP_NUM_THREADS=1 python -m benchmarks.analysis_folds FILE.jsonl
"""

import json
import sys
from pathlib import Path
from time import process_time

from annotator.formats.codebook import built_in
from annotator.formats.reading import read_sessions
from benchmarks.corpora import shared
from modelsvc.examples import examples_of
from modelsvc.fitting import fit_model, fitting_for
from modelsvc.methods import TaggerSettings
from modelsvc.progress import silent
from modelsvc.proposals import propose
from modelsvc.splitting import shuffled

FOLDS = 5


def main(output: Path) -> None:
    path = shared() / "corpora" / "annomi" / "AnnoMI-simple.csv"
    with path.open("rb") as file:
        examples = shuffled(examples_of(found.session for found in read_sessions(path.name, file)), 0)
    roles = {entry.code: entry.role for entry in built_in("annomi").codes}
    settings, lines = TaggerSettings(), []
    for fold in range(FOLDS):
        rest = [example for number, example in enumerate(examples) if number % FOLDS != fold]
        tagger = fit_model(settings, fitting_for(settings, rest), silent)
        held = [example.session for example in examples[fold::FOLDS]]
        for session, proposal in zip(held, propose(held, roles, tagger=tagger, grain="turn"), strict=True):
            segments = [
                {"message": number, "start": segment.start, "end": segment.end, "code": segment.code}
                for number, message in enumerate(proposal)
                for segment in message.segments
            ]
            line = {
                "id": session.id,
                "kind": session.kind,
                "meta": dict(session.meta),
                "messages": [
                    {"speaker": m.speaker, "role": m.role, "text": m.text, "start": m.start}
                    for m in session.messages
                ],
                "codings": [{"coder": f"fold {fold + 1}", "kind": "proposal", "segments": segments}],
            }
            lines.append(json.dumps(line) + "\n")
        print(f"Fold {fold + 1} of {FOLDS}: {process_time():.0f} core-seconds so far", flush=True)
    output.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
