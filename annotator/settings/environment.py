"""What the other settings start from."""

from pathlib import Path

import environ

from annotator.datadir import data_dir

env = environ.Env()

PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries templates/ and static/ inside the package; a checkout keeps them beside it.
ASSETS = PACKAGE.parent if (PACKAGE.parent / "manage.py").exists() else PACKAGE
DATA_DIR = data_dir()
