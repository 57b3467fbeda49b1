"""Settings. Everything that an operator can change comes from the environment: see docs/running.md."""

from annotator.settings.environment import *  # noqa: F403
from annotator.settings.learning import *  # noqa: F403
from annotator.settings.queue import *  # noqa: F403
from annotator.settings.security import *  # noqa: F403
from annotator.settings.signing_in import *  # noqa: F403
from annotator.settings.storage import *  # noqa: F403
from annotator.settings.web import *  # noqa: F403
