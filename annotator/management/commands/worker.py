from argparse import ArgumentParser
from typing import Any

from annotator.management import base
from annotator.models import Job
from annotator.serving import crew


class Command(base.Command):
    help = "Run one worker, until Ctrl-C. `serve` starts its own unless it is given --no-workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=Job.Queue.values, required=True)
        parser.add_argument(
            "--no-proposals", action="store_true", help="with `light`, when proposals have a worker elsewhere"
        )

    def handle(self, *args: Any, queue: str, **options: Any) -> None:
        also = [Job.Queue.PROPOSALS] if queue == Job.Queue.LIGHT and not options["no_proposals"] else []
        self.notice(f"Serving the {queue} queue{', and proposals on demand' if also else ''}.")
        crew.run([queue], also)
