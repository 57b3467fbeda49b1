from argparse import ArgumentParser
from typing import Any

from annotator.actions import analysing, jobs
from annotator.management import base
from annotator.models import GroupComparison, Project
from annotator.queries.analysis import Selection, compared_basis
from annotator.queries.analysis_json import comparison_json, sessions_json
from modelsvc.analysis import wording
from modelsvc.errors import UserError


class Command(base.Command):
    help = "Score each session that has a final coding and, if asked, compare groups of them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--compare", metavar="META_FIELD", help="the field that makes the groups")
        parser.add_argument(
            "--participant",
            metavar="META_FIELD",
            help='the field that says whose session it is, or "" for none (default: one that is named so)',
        )
        parser.add_argument("--proposals", action="store_true", help="use proposals for uncoded sessions")
        parser.add_argument("--json", action="store_true", help="print every figure, instead of a summary")

    def handle(self, *args: Any, **options: Any) -> None:
        project, proposals = base.named_project(options["project"]), options["proposals"]
        if options["participant"] and not options["compare"]:
            raise UserError("--participant is for a comparison. Add --compare and a field.")
        comparison = None
        if options["compare"]:
            comparison = analysing.request_comparison(
                project, options["compare"], options["participant"], proposals
            )
        selection = self._brought_up_to_date(project, proposals, comparison)
        if comparison and comparison.problem:
            raise UserError(comparison.problem)
        basis = selection.basis()
        self.notice(f"{basis.sentence} {basis.label}".strip())
        if options["json"]:
            compared = {"comparison": comparison_json(selection, comparison)} if comparison else {}
            self.write_json(sessions_json(selection) | compared)
            return
        lines = [
            basis.label,
            *wording.overview(selection.codes.scheme, list(selection.stored("summary").values())),
        ]
        if comparison and comparison.result:
            lines += [f"\nBy {comparison.field}. {compared_basis(selection, comparison).sentence}"]
            lines += wording.comparison_lines(comparison.result, comparison.participant)
        self.stdout.write("\n".join(filter(None, lines)))

    def _brought_up_to_date(
        self, project: Project, proposals: bool, comparison: GroupComparison | None
    ) -> Selection:
        while True:
            selection = Selection(project, proposals)
            if selection.waiting:
                self.run_here(jobs.enqueue_once(project, "analysis"))
            elif comparison and comparison.source != selection.stamp:
                self.run_here(jobs.enqueue_once(project, "compare"))
                comparison.refresh_from_db()
            else:
                return selection
