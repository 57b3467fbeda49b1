"""Run a command with DATABASE_URL naming a throwaway PostgreSQL: python -m tests.on_postgresql pytest"""

import os
import subprocess
import sys

from tests.services import PostgreSQL

if __name__ == "__main__":
    # Emptying the tables after each test is slow when it must reach the disk.
    with PostgreSQL("-c fsync=off") as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": server.url}))
