"""The real settings on a scratch data folder, which servers started by the tests share."""

import atexit
import os
import shutil
import tempfile

os.environ["TURNMARK_DATA_DIR"] = tempfile.mkdtemp(prefix="turnmark-tests-")
atexit.register(shutil.rmtree, os.environ["TURNMARK_DATA_DIR"], ignore_errors=True)

# Without an encoder proposals come from rules, which is quick. The `encoder` fixture puts the real one back.
SUPPLIED_ENCODER = os.environ.get("TURNMARK_ENCODER_FOLDER", "")
os.environ["TURNMARK_ENCODER_FOLDER"] = tempfile.mkdtemp(prefix="turnmark-no-encoder-")
atexit.register(os.rmdir, os.environ["TURNMARK_ENCODER_FOLDER"])

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import ALLOWED_HOSTS, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": str(DATABASES["default"]["NAME"])}

ALLOWED_HOSTS.append("testserver")
# Otherwise each test client would list every static file.
WHITENOISE_AUTOREFRESH = True
