import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application

# As the `turnmark` command does, for when another server loads this.
os.umask(0o077)
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
application = get_wsgi_application()
settings.SEND_JOBS_AT_ONCE = True
