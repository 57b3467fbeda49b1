"""A fresh installation and its coders' browser."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.management import call_command
from playwright.sync_api import Browser, BrowserContext, sync_playwright

from tests.processes import own_folder

CHROMIUM = [
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def installation(*coders: str) -> Iterator[dict[str, str]]:
    """Sets Django up on an empty data folder, and gives each coder's login cookie."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(own_folder(folder), DJANGO_SETTINGS_MODULE="annotator.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        from annotator.actions import accounts
        from tests.study import client_for, user

        for coder in coders:
            accounts.finish_tour(user(coder))
        yield {coder: client_for(coder).cookies["sessionid"].value for coder in coders}


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM)


def signed_in(browser: Browser, server: str, cookie: str) -> BrowserContext:
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.add_cookies([{"name": "sessionid", "value": cookie, "url": server}])
    return context
