"""The table of who may call what. Each file in `rows/` adds its `ROWS`.

A row's `path` and `data` may be functions of the world (see `world.py`), and a path may be a
template such as "/runs/{run.pk}/". Such a function may add what its row needs to the database.
"""

import importlib
import pkgutil
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from django.db import transaction
from django.test import Client

from tests.access import rows

# The organiser owns the world's datasets, and the rival, who is an organiser too, none of them.
EVERYONE = ("visitor", "researcher", "teammate", "outsider", "rival", "organiser", "maintainer")
SIGNED_IN = EVERYONE[1:]
ORGANISERS = ("rival", "organiser", "maintainer")
MANAGERS = ("organiser", "maintainer")
TEAM = ("researcher", "teammate", *MANAGERS)  # The world's runs are the researcher's.
MAINTAINER = ("maintainer",)
NO_ONE = ()


@dataclass(frozen=True)
class Row:
    path: str | Callable
    allowed: tuple[str, ...]
    method: str = "get"
    data: dict | Callable | None = None  # Sent as JSON to /api/, unless it holds a file.
    status: int | None = None  # What the allowed get, where that is not a 2xx or a redirect.

    def url(self, world):
        return self.path(world) if callable(self.path) else self.path.format(**vars(world))

    def request(self, world, who):
        """The row's address, and a function that sends its request as `who`."""
        client = Client()
        if who != "visitor":
            client.force_login(getattr(world, who))
        url, data = self.url(world), self.data(world) if callable(self.data) else self.data
        has_file = any(hasattr(value, "read") for value in (data or {}).values())
        as_json = url.startswith("/api/") and self.method != "get" and not has_file
        options = {"content_type": "application/json"} if as_json else {}
        return url, partial(getattr(client, self.method), url, data, **options)


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


AREAS = [each.name for each in pkgutil.iter_modules(rows.__path__)]


def rows_of(area):
    return importlib.import_module(f"{rows.__name__}.{area}").ROWS


def all_rows():
    return [row for area in AREAS for row in rows_of(area)]
