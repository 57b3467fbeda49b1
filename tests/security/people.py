"""Signing in as people do: with a password, and a code from their phone."""

import base64
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client

from annotator.models import AuditEvent
from tests.study import user

PASSWORD = "a long walk by the river"


def with_password(name):
    person = user(name)
    person.set_password(PASSWORD)
    person.save()
    return person


def site_admin(name="root"):
    person = user(name)
    person.is_superuser = True
    person.save()
    return person


def sign_in(name, password=PASSWORD, **fields):
    """A browser that has sent the password, whatever came of that."""
    client = Client()
    client.post("/login/", {"username": name, "password": password, **fields})
    return client


def is_signed_in(client):
    return client.get("/api/projects/", headers={"Turnmark-Background": "1"}).status_code == 200


def phone_code(key, seconds_ago=0):
    """Computed by another library than the one that checks it."""
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time() - seconds_ago).decode()


def set_up_phone(client):
    """The key that the phone holds, and the recovery codes. Needs real commits."""
    key = client.get("/account/two-factor/on/").context["form"].secret
    shown = client.post("/account/two-factor/on/", {"code": phone_code(key)}, follow=True)
    return key, shown.context["unused_codes"]


def logged(*fields, **conditions):
    return list(
        AuditEvent.objects.filter(**conditions).order_by("pk").values_list(*fields, flat=not fields[1:])
    )
