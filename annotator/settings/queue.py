"""The broker and the workers."""

from annotator.settings.environment import setting

REDIS_URL = setting("REDIS_URL")
# Turned on by the web server and the workers. Otherwise a new job waits until an idle worker notices it,
# so commands, which do their own work, never load or wait for the broker.
SEND_JOBS_AT_ONCE = False
