"""A cache of JSON values in the database, for django-allauth's counts of wrong codes and its used ones.

Django's own backends all pickle, and the default one would let each process accept the same code again.
"""

from datetime import timedelta
from typing import Any

from django.core.cache.backends.base import DEFAULT_TIMEOUT, BaseCache
from django.utils import timezone

from annotator.models import CacheEntry


class JsonCache(BaseCache):
    def __init__(self, location: str, params: dict[str, Any]) -> None:
        super().__init__(params)

    def get(self, key: Any, default: Any = None, version: int | None = None) -> Any:
        entry = CacheEntry.objects.filter(key=key, expires__gt=timezone.now()).first()
        return entry.value if entry else default

    def set(self, key: Any, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> None:
        CacheEntry.objects.update_or_create(key=key, defaults=self._fields(value, timeout))

    def add(self, key: Any, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> bool:
        CacheEntry.objects.filter(expires__lte=timezone.now()).delete()
        return CacheEntry.objects.get_or_create(key=key, defaults=self._fields(value, timeout))[1]

    def delete(self, key: Any, version: int | None = None) -> bool:
        return CacheEntry.objects.filter(key=key).delete()[0] > 0

    def _fields(self, value: Any, timeout: Any) -> dict[str, Any]:
        seconds: Any = self.default_timeout if timeout is DEFAULT_TIMEOUT else timeout
        return {"value": value, "expires": timezone.now() + timedelta(seconds=seconds)}
