"""The page of a suite of 20 boards, called in-process, beside the page of one of those boards.
Each of 1,000 teams has an entry on every board, which copies one of 50 results on 2,500 images."""

import json
from functools import partial

from benchmarks.figures import Figure
from benchmarks.page_timing import median_ms, on_each_database

BOARDS, ENTRIES = 20, 1_000
TARGET = "twice the baseline at most"


def measure(folder):
    for database, times in on_each_database(__name__):
        board = times.pop("board")
        for view, ms in times.items():
            target = "" if "first" in view else TARGET
            yield Figure(f"{database}: {view}", ms, "ms", "a board's page", board, target)


def time_pages():
    from sightbench.site.startup import open_site

    open_site()
    from django.db import transaction

    from sightbench.site.accounts.models import Team
    from sightbench.site.runs.entries import relist
    from sightbench.site.suites import columns
    from sightbench.site.suites.definitions import create_suite
    from tests.support.rankings import crowd, made_up_board, made_up_samples

    teams = Team.objects.bulk_create(Team(name=f"team {n}") for n in range(ENTRIES))
    samples = partial(made_up_samples, 2_500, device=3)
    boards = [made_up_board(f"board-{n}", samples(prefix=f"{n}-")) for n in range(BOARDS)]
    for board in boards:
        crowd(board, ENTRIES, kinds=50, teams=teams)
    for rank_by in ("score", "rank"):
        create_suite(f"by-{rank_by}", boards, rank_by=rank_by)
    change = transaction.atomic(partial(relist, boards[0].edition.runs.last()))
    views = {
        "board": ["/boards/board-0/"],
        "suite's page, by mean score": ["/suites/by-score/"],
        "suite's page, by mean rank": ["/suites/by-rank/"],
        "suite's page, after a new result": ["/suites/by-score/", change],
        "suite's page, the first in a process": ["/suites/by-score/", columns._kept.cache_clear],
    }
    return median_ms(views)


if __name__ == "__main__":
    print(json.dumps(time_pages()))
