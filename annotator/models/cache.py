from django.db import models


class CacheEntry(models.Model):
    """Something that signing in must remember for minutes: wrong tries, and codes already used."""

    key = models.CharField(max_length=300, unique=True)
    value = models.JSONField()
    expires = models.DateTimeField()
