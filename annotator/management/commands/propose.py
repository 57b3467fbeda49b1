from argparse import ArgumentParser
from typing import Any

from annotator.actions import proposing
from annotator.management import base


class Command(base.Command):
    help = "Refresh the proposals of every session that nobody has opened or coded."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")

    def handle(self, *args: Any, **options: Any) -> None:
        project = base.named_project(options["project"])
        result = self.run_here(proposing.refresh_all(project))
        for problem in result.get("problems", ()):
            self.notice(problem)
        refreshed = result["sessions"]
        waiting = project.sessions.filter(pinned=False).count()
        self.stdout.write(
            f"Sessions that nobody has opened or coded: {waiting:,}. New proposals: {refreshed:,}."
        )
