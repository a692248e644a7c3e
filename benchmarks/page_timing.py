"""Times pages beside a board's page, in-process, once on each database."""

import json
import os
import subprocess
import sys
from functools import partial
from statistics import median

from benchmarks.figures import seconds


def on_each_database(module):
    """Runs the module, and yields the database's name and the JSON that it prints."""
    from tests.support.services import Postgres

    with Postgres() as server:
        for database, url in (("SQLite", ""), ("PostgreSQL", server.new_database())):
            environment = os.environ | {"DATABASE_URL": url}
            printed = subprocess.check_output([sys.executable, "-m", module], env=environment)
            yield database, json.loads(printed)


def analyse():
    """As PostgreSQL's autovacuum soon would."""
    from django.db import connection

    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")


def page_ms(client, path, before=lambda: None):
    def get():
        assert client.get(path).text.count("<tr") > 50

    before()
    return 1000 * seconds(get)


def median_ms(views):
    """A view is a path, and what to do first. They take turns, so a busy moment bends no ratio."""
    from django.test import Client

    analyse()
    ms = partial(page_ms, Client(SERVER_NAME="localhost"))
    rounds = [[ms(*view) for view in views.values()] for _ in range(21)]
    return dict(zip(views, map(median, zip(*rounds, strict=True)), strict=True))
