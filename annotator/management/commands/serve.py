from argparse import ArgumentParser
from functools import partial
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from annotator.actions import accounts, demo
from annotator.management import base
from annotator.models import Job
from annotator.serving import crew, programs, supervisor


class Command(base.Command):
    help = "Run the web server and a worker for each queue, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: this computer only")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="add two small fictional projects")
        parser.add_argument("--no-workers", action="store_true", help="when `turnmark worker` runs elsewhere")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        address = programs.free_address(host, port)
        if options["demo"]:
            demo.add_demo()
        if not ip_address(address).is_loopback and not settings.PUBLIC_URL:
            self.notice("Other computers are turned away until TURNMARK_URL gives the address that they use.")
        public = urlsplit(settings.PUBLIC_URL)
        if public.scheme == "http" and public.hostname not in ("localhost", "127.0.0.1", "::1"):
            self.notice(
                "Passwords and conversations cross the network unencrypted. "
                "Put a TLS proxy in front: see docs/deployment.md."
            )
        local = (
            "127.0.0.1"
            if ip_address(address).is_unspecified
            else f"[{address}]"
            if ":" in address
            else address
        )
        url = settings.PUBLIC_URL or f"http://{local}:{port}"
        self.notice(f"Turnmark is at {url}/ and keeps its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        if token := accounts.invite_first_admin():
            self.stdout.write(
                f"\nCreate the first admin with this one-time link:\n\n    {url}/join/{token}/\n\n"
            )
            self.stdout.flush()
        web = supervisor.Child("web server", partial(programs.web, address, port))
        if options["no_workers"]:
            crew.run([], [], web)
        else:
            crew.run([Job.Queue.LIGHT], [Job.Queue.PROPOSALS, Job.Queue.TRAINING], web)
