from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotator.actions import accounts, resetting
from annotator.management import base
from modelsvc.errors import UserError


class Command(base.Command):
    help = "Print a link with which somebody sets a new password. It works once, for 24 hours."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the name that they sign in with")
        parser.add_argument("--lost-device", action="store_true", help="also turn off two-factor login")

    def handle(self, *args: Any, name: str, lost_device: bool, **options: Any) -> None:
        if not (user := accounts.named(name)):
            raise UserError(f"Nobody signs in as “{name}”.")
        token = resetting.give_link(None, user, lost_device)
        # Not reversed, which would load every page.
        self.stdout.write(f"{settings.PUBLIC_URL or 'http://127.0.0.1:8000'}/reset/{token}/")
        if not settings.PUBLIC_URL:
            self.notice("If Turnmark is served on another port, change 8000 to that.")
