"""A board's page with 50 rows, called in-process, on both databases and on the first release. The
sites take turns. The page keeps its SQL between calls, and no answer."""

import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from statistics import median

from benchmarks.figures import Figure, seconds
from benchmarks.first_release import ROOT, python_path, unpack_first_release

SIZES = (100, 1_000, 10_000)


def measure(folder):
    from tests.support.services import Postgres

    released = unpack_first_release(folder)
    with Postgres() as server, ExitStack() as running:
        sites = {
            (source, database): running.enter_context(
                start(source, folder / f"{source.name}-{database}", url())
            )
            for source in (ROOT, released)
            for database, url in (("SQLite", str), ("PostgreSQL", server.new_database))
        }
        for site in sites.values():
            assert site.stdout.readline() == "ready\n"
        for size in SIZES:
            rounds = [[ask(site, size) for site in sites.values()] for _ in range(31)]
            ms = dict(zip(sites, map(median, zip(*rounds, strict=True)), strict=True))
            for database in ("SQLite", "PostgreSQL"):
                what, ours = f"{database}, {size:,} entries", ms[ROOT, database]
                yield Figure(what, ours, "ms", "the first release", ms[released, database], "1x")
            yield Figure(what, ours, "ms", "SQLite", ms[ROOT, "SQLite"], "0.77x")


def start(source, home, url):
    own = {
        "PYTHONPATH": python_path(source),
        "SIGHTBENCH_HOME": str(home),
        "DATABASE_URL": url,
    }
    startup = "sightbench.site.startup" if source == ROOT else "sightbench.startup"
    return subprocess.Popen(
        [sys.executable, "-P", __file__, startup],
        env=os.environ | own,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def ask(site, size):
    print(size, file=site.stdin, flush=True)
    return float(site.stdout.readline())


def answer(startup):
    import_module(startup).open_site()
    from django.db import connection
    from django.test import Client

    from tests.support.rankings import crowd, made_up_board, made_up_samples

    for size in SIZES:
        crowd(made_up_board(f"of-{size}", made_up_samples(2_500, device=3)), size, kinds=50)
    if connection.vendor == "postgresql":  # As its autovacuum soon would.
        connection.cursor().execute("VACUUM ANALYZE")
    client = Client(SERVER_NAME="localhost")

    def get(size):
        assert client.get(f"/boards/of-{size}/").text.count("<tr") > 50

    print("ready", flush=True)
    for line in sys.stdin:
        print(1000 * seconds(partial(get, int(line))), flush=True)


if __name__ == "__main__":
    answer(sys.argv[1])
