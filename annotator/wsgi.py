import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from annotator.datadir import write_privately

# As the `turnmark` command does, for when another server loads this.
write_privately()
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
application = get_wsgi_application()
settings.SEND_JOBS_AT_ONCE = True
