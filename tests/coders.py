"""Coders who save over HTTP as the editor does, and remember what they were told is safe."""

import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import requests

from tests.processes import in_django, turnmark, wait_until

CSRF = "c" * 32


def seat_in(env, count):
    """`tests.seats.seat`, in an installation other than this process's."""
    turnmark(env, "migrate")
    return in_django(env, f"import tests.seats; answer = tests.seats.seat({count})")


class Coder:
    def __init__(self, url, coding, cookie, codes, turns):
        self.url, self.codes, self.turns = f"{url}/api/codings/{coding}/", codes, turns
        self.browser = requests.Session()
        self.browser.cookies.update({"sessionid": cookie, "csrftoken": CSRF})
        self.browser.headers["X-CSRFToken"] = CSRF
        self.acknowledged, self.heads, self.failures = [], {}, 0
        self.pending = None

    def save(self):
        """Recode the next turn or, after a failure, send the same edit again. Whether it was acknowledged."""
        if self.pending is None:
            lap, turn = divmod(len(self.acknowledged), self.turns)
            marks = [{"start": 0, "code": self.codes[lap % len(self.codes)], "origin": "changed"}]
            after = self.heads.get(str(turn))
            self.pending = {"id": str(uuid.uuid4()), "target": str(turn), "value": marks, "after": after}
        try:
            answer = self.browser.post(f"{self.url}edits/", json={"edits": [self.pending]}, timeout=60)
        except requests.RequestException:
            answer = None
        if answer is None or answer.status_code >= 500:
            self.failures += 1
            return False
        assert answer.json().get("saved") == [self.pending["id"]], answer.text
        self.heads[self.pending["target"]] = self.pending["id"]
        self.acknowledged.append(self.pending | {"reverts": None})
        self.pending = None
        return True

    def submit(self):
        return self.browser.post(f"{self.url}submit/", json={"heads": self.heads}, timeout=60)

    def has_lost_nothing(self):
        """Whether the server holds exactly the edits that it acknowledged, in their order."""
        return self.browser.get(f"{self.url}edits/", timeout=60).json()["edits"] == self.acknowledged


@contextmanager
def saving(coders):
    """They save flat out, each in a thread. At the end, each sees its last edit through."""
    enough = threading.Event()

    def work(coder):
        while not enough.is_set():
            if not coder.save():
                time.sleep(0.3)
        wait_until(coder.save)

    with ThreadPoolExecutor(len(coders)) as pool:
        threads = pool.map(work, coders)
        try:
            yield
        finally:
            enough.set()
        list(threads)


def wait_for_more_saves(coders, more=5):
    targets = [len(coder.acknowledged) + more for coder in coders]
    wait_until(lambda: all(len(c.acknowledged) >= n for c, n in zip(coders, targets, strict=True)))
