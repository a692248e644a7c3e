"""The page of a contest's phase, called in-process, beside the page of its board.
Each team has five entries, which copy one of 50 results on 2,500 images."""

import json
from functools import partial

from benchmarks.figures import Figure
from benchmarks.page_timing import median_ms, on_each_database


def measure(folder):
    for database, sizes in on_each_database(__name__):
        for teams, times in sizes.items():
            board = times.pop("board")
            for view, ms in times.items():
                what = f"{database}: {teams} teams, {view}"
                yield Figure(what, ms, "ms", "its board's page", board)


def time_pages(teams):
    from django.db import transaction

    from sightbench.site.runs.entries import relist
    from tests.support.contests import crowded
    from tests.support.rankings import made_up_board, made_up_samples

    board = made_up_board(f"cup-{teams}", made_up_samples(2_500, prefix=f"{teams}-"))
    phase = crowded(board, teams).schedule[0].get_absolute_url()
    change = transaction.atomic(partial(relist, board.edition.runs.last()))
    views = {
        "board": [board.get_absolute_url()],
        "a phase's page": [phase],
        "after a new result": [phase, change],
    }
    return median_ms(views)


if __name__ == "__main__":
    from sightbench.site.startup import open_site

    open_site()
    print(json.dumps({f"{teams:,}": time_pages(teams) for teams in (200, 2_000)}))
