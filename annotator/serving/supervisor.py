"""Child processes that are started again when they end, and go with their parent however it ends."""

import faulthandler
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from multiprocessing.process import BaseProcess
from typing import NoReturn

import django
from django.db import connections

GRACE_SECONDS = 5
RESTART_PAUSE_SECONDS = 1
ROUND_SECONDS = 0.25


class Child:
    def __init__(self, name: str, program: Callable[[], None]) -> None:
        self.name, self.program = name, program
        self.process: BaseProcess | None = None
        self._not_before = 0.0

    def start(self) -> bool:
        """Whether it did: not if it is running, or has only just ended."""
        if self.process or time.monotonic() < self._not_before:
            return False
        # A database connection must not be shared with a forked child.
        connections.close_all()
        # Otherwise each child's collector would write to, and so copy, the memory that they share.
        gc.freeze()
        self.process = multiprocessing.Process(target=_child, args=[self.program], name=self.name)
        self.process.start()
        return True

    @property
    def exit_code(self) -> int | None:
        """None unless it has ended by itself."""
        return self.process.exitcode if self.process else None

    def bury(self) -> None:
        print(f"The {self.name} ended with status {self.exit_code}.", file=sys.stderr)
        self.process, self._not_before = None, time.monotonic() + RESTART_PAUSE_SECONDS

    def keep_running(self) -> None:
        if self.exit_code is not None:
            self.bury()
        self.start()


def stop(children: Sequence[Child]) -> None:
    processes = [child.process for child in children if child.process]
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for process in processes:
        process.join(max(0, deadline - time.monotonic()))
        process.kill()
        process.join()
    for child in children:
        child.process = None


def supervise(children: Sequence[Child], *rounds: Callable[[], None]) -> None:
    """Make the rounds again and again until Ctrl-C or SIGTERM, and then stop the children."""
    _stop_on_signal()
    try:
        while True:
            for make in rounds:
                make()
            time.sleep(ROUND_SECONDS)
    finally:
        stop(children)


def _stop_on_signal() -> None:
    """Turn the first Ctrl-C or SIGTERM into SystemExit, and let the clean-up run undisturbed."""

    def leave(*_: object) -> NoReturn:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        raise SystemExit(0)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)


def end_with_parent() -> None:
    """A parent that is killed outright cannot stop its children, so each one watches for that."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _child(program: Callable[[], None]) -> None:
    end_with_parent()
    _stop_on_signal()
    # A crash in a compiled library then logs where it happened.
    faulthandler.enable()
    django.setup()
    program()
