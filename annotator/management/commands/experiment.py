import json
from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File

from annotator.actions import training, vector_files
from annotator.formats.tables.spreadsheet import csv_bytes
from annotator.management import base
from modelsvc.errors import UserError
from modelsvc.experiments import results
from modelsvc.experiments.plan import CONTEXTS, Plan
from modelsvc.methods import EMBEDDINGS, FEATURE_SETS, SEGMENTERS, SETTINGS, TAGGERS


class Command(base.Command):
    help = "Compare methods on a project's submitted codings. The lists are crossed; each has a default."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--plan", type=Path, metavar="FILE", help="the options below, as a JSON object")
        parser.add_argument("--task", choices=SETTINGS, help="default: segmenter")
        parser.add_argument("--methods", nargs="+", choices=[*SEGMENTERS, *TAGGERS])
        parser.add_argument("--features", nargs="+", choices=list(FEATURE_SETS))
        parser.add_argument(
            "--windows", nargs="+", type=int, metavar="N", help="the MLP's words on each side"
        )
        parser.add_argument("--contexts", nargs="+", choices=list(CONTEXTS))
        parser.add_argument(
            "--speakers", nargs="+", choices=["no", "yes"], help="is the tagger told who speaks"
        )
        parser.add_argument("--embeddings", nargs="+", choices=list(EMBEDDINGS))
        parser.add_argument("--sizes", nargs="+", type=int, metavar="N")
        parser.add_argument(
            "--vectors", type=Path, metavar="FILE", help="store this word2vec or GloVe file first"
        )
        parser.add_argument("--encoder", help="a hub name or folder, for contextual embeddings")
        parser.add_argument("--folds", type=int)
        parser.add_argument(
            "--test-sessions", nargs="+", metavar="ID", help="score these, and train on the rest"
        )
        parser.add_argument("--seed", type=int)
        parser.add_argument("--learning-curve", action="store_true", default=None)
        parser.add_argument("--save", type=Path, metavar="FOLDER", help="write CSV tables and charts here")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        project, plan = base.named_project(options["project"]), _plan(options)
        if options["save"]:
            options["save"].mkdir(parents=True, exist_ok=True)
        if options["vectors"]:
            with options["vectors"].open("rb") as stream:
                vector_files.replace(project, File(stream))
        experiment = training.request_experiment(project, None, plan)
        self.run_here(experiment.job)
        experiment.refresh_from_db()
        result: Any = experiment.result
        if options["save"]:
            _save(result, options["save"])
        if options["json"]:
            self.write_json(result)
            return
        header, lines = results.table(result)
        self.stdout.write(result["design"])
        for label, *cells in lines:
            self.stdout.write(f"\n{label}")
            for title, cell in zip(header[1:], cells, strict=True):
                if cell:
                    self.stdout.write(f"  {title:<38}{cell}")
        if result["learning_curve"]:
            self.stdout.write(f"\n{result['learning_curve']['answer']}")


def _plan(options: dict[str, Any]) -> Plan:
    try:
        stored = json.loads(options["plan"].read_bytes()) if options["plan"] else {}
    except ValueError as problem:
        raise UserError(f"{options['plan']} is not JSON: {problem}") from None
    if not isinstance(stored, dict):
        raise UserError("A plan must be a JSON object.")
    if options["speakers"]:
        options["speakers"] = [answer == "yes" for answer in options["speakers"]]
    given = {field.name: options[field.name] for field in fields(Plan) if options[field.name] is not None}
    return Plan.from_json({"encoder": settings.ENCODER} | stored | given)


def _save(result: Any, folder: Path) -> None:
    from modelsvc.experiments import charts

    for name, (header, rows) in results.tables(result).items():
        (folder / f"{name}.csv").write_bytes(b"".join(csv_bytes(header, rows)))
    for name in results.chart_names(result):
        for extension in ("svg", "png"):
            (folder / f"{name}.{extension}").write_bytes(charts.chart(result, name, extension))
