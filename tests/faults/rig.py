"""What the fault tests share with the processes that they harm."""

import sys
from pathlib import Path

from tests.processes import wait_until

PROGRAM = (sys.executable, Path(__file__).with_name("program.py"))
SILENCE_SECONDS = 6


class Signals:
    """Lines in a file, which outlive a killed process and need no database."""

    def __init__(self, path):
        self.path = Path(path)
        self.path.touch()

    def send(self, line):
        with self.path.open("a") as file:
            print(line, file=file)

    def count(self, line):
        return self.path.read_text().splitlines().count(line)

    def wait_for(self, line, times=1):
        wait_until(lambda: self.count(line) >= times, 180)
