from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.actions import jobs, training
from annotator.management import base
from annotator.models import ModelVersion
from annotator.queries.versions import describe
from modelsvc.methods import AUTO, SEGMENTERS, TAGGERS


class Command(base.Command):
    help = "Train on the submitted codings, put the new version into use, and refresh the proposals."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        for task, methods in (("segmenter", SEGMENTERS), ("tagger", TAGGERS)):
            parser.add_argument(
                f"--{task}",
                choices=[AUTO, *methods, training.NONE],
                default=AUTO,
                help="auto compares the methods, and none leaves it as it is",
            )
        parser.add_argument("--encoder", default="", help="a pretrained transformer's hub name or folder")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        project = base.named_project(options["project"])
        encoder = options["encoder"]
        if encoder and Path(encoder).is_dir():
            # Workers will load it from other folders than this.
            encoder = str(Path(encoder).resolve())
        halves = training.named_settings(options["segmenter"], options["tagger"], encoder)
        result = self.run_here(training.request_training(project, None, *halves, options["seed"], encoder))
        self.run_here(jobs.enqueue_once(project, "propose"))
        project.refresh_from_db()
        for note in result["notes"]:
            self.notice(note)
        is_new = result["version"] is not None
        if options["json"]:
            outcome = {"is_new": is_new, "notes": result["notes"], "contests": result["contests"]}
            self.write_json(describe(project.version) | outcome)
            return
        lines = [line for task, contest in result["contests"].items() for line in _ranking(task, contest)]
        if is_new:
            lines += _summary(project.versions.get(number=result["version"]))
        else:
            kept = f"Version {project.version.number} stays" if project.version else "The starters stay"
            lines.append(f"Nothing did better than the present models. {kept} in use.")
        self.stdout.write("\n".join(lines))


def _ranking(task: str, contest: dict[str, Any]) -> list[str]:
    lines = [f"{task.title()}s, by corrections per 100 segments. {contest['basis']}"]
    for entrant in contest["entrants"]:
        remarks = " (present)" * entrant["present"] + " (chosen)" * entrant["won"]
        lines.append(f"  {entrant['scores']['corrections_per_100']:5.1f}  {entrant['title']}{remarks}")
    return lines


def _summary(version: ModelVersion) -> list[str]:
    lines = [f"Version {version.number} is in use."]
    for half in version.halves:
        lines.append(f"{half.task.title()}: {half.title}")
        if not half.scores:
            lines.append("  No score yet: there was no session to hold out.")
        elif half.task == "segmenter" and (scores := half.scores["boundaries"]):
            lines.append(f"  Boundary F1 {scores['f1']:.3f} on held-out sessions, before the refit on all.")
        elif half.task == "tagger" and (scores := half.scores["codes"]):
            figures = f"Accuracy {scores['accuracy']:.3f} and macro-F1 {scores['macro_f1']:.3f}"
            lines.append(f"  {figures} on held-out sessions, before the refit on all.")
    return lines
