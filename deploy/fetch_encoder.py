"""Copy the default encoder from the model hub into a new folder, for TURNMARK_ENCODER_FOLDER to name."""

import shutil
import sys
from pathlib import Path

from modelsvc.encoder.locating import locate
from modelsvc.methods import DEFAULT_ENCODER

if __name__ == "__main__":
    # Not with their modes: the hub's cache is private, and another user is to read these.
    shutil.copytree(locate(DEFAULT_ENCODER), sys.argv[1], copy_function=shutil.copyfile)
    Path(sys.argv[1]).chmod(0o755)
