"""Django's own sessions and accounts, read with plain SQL: every saved edit starts with these two queries."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.db import OperationalError, connection
from django.utils import timezone

from annotator.models import User
from annotator.queries import saving

# Renewing is a write, so it is done this seldom, and not for each save.
RENEW_AFTER = timedelta(minutes=1)


class SessionStore(db.SessionStore):
    _needs_renewing = False

    def load(self) -> dict[str, Any]:
        now, stored = timezone.now(), connection.ops.adapt_datetimefield_value
        fresh = now + timedelta(seconds=settings.SESSION_COOKIE_AGE)
        with connection.cursor() as cursor:
            cursor.execute(
                """SELECT session_data, expire_date NOT BETWEEN %s AND %s FROM django_session
                WHERE session_key = %s AND expire_date > %s""",
                [stored(fresh - RENEW_AFTER), stored(fresh + RENEW_AFTER), self.session_key, stored(now)],
            )
            row = cursor.fetchone()
        if row is None:
            # Django's own look-up also forgets a key that is unknown or has expired.
            return super().load()
        self._needs_renewing = row[1]
        return self.decode(row[0])

    def keep_alive(self) -> None:
        """Start the idle time again. Only the expiry is written, so another tab's changes are safe."""
        if self._needs_renewing:
            # A full disk must not turn a page that was read, or an edit that was saved, into an error.
            with suppress(OperationalError):
                self.model.objects.filter(pk=self.session_key).update(expire_date=self.get_expiry_date())


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return saving.first(User, (), "WHERE id = %s AND is_active", user_id)
