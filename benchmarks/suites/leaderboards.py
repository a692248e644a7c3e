"""A leaderboard's pages and API, called in-process with no response cache. Each entry has a team
of its own, and copies one of 300 results between 50% and 99% on 2,500 images."""

import json
import os
import subprocess
import sys
from functools import partial
from statistics import median

from benchmarks.figures import Figure, seconds
from benchmarks.page_timing import analyse, on_each_database

SIZES = (100, 10_000, 100_000)
PAGE, API = "leaderboard page", "leaderboard API"
VIEWS = {
    PAGE: "/boards/{}/",
    API: "/api/boards/{}/leaderboard/",
    "API's last page": "/api/boards/{}/leaderboard/?page={}",
    "API, fastest first": "/api/boards/{}/leaderboard/?sort=time",
    "best under 5 ms": "/boards/{}/?under_ms=5",
    "Speed tab": "/boards/{}/speed/",
}


def measure(folder):
    times = dict(on_each_database(__name__))
    for database, own in times.items():
        yield from boards(database, own)
    ours, theirs = (times[database][PAGE][-1] for database in ("PostgreSQL", "SQLite"))
    yield Figure(f"PostgreSQL: {PAGE}, 100,000 entries", ours, "ms", "SQLite", theirs, "0.77x")
    yield from exporting()  # While this process is small: a child's peak starts at its parent's.
    yield from scoring()


def scoring():
    from sightbench.site.startup import load_django

    load_django()
    from sightbench.core.statistics.score import score_answers
    from sightbench.core.tasks import TASKS
    from tests.support.rankings import answered, made_up_samples, made_up_split

    def ms(count):
        split = made_up_split(made_up_samples(count, 32, 2_400, device=4, angle=72), folds=3)
        score = partial(score_answers, TASKS["classify"], split, answered(split, (7).__rmod__))
        return 1000 * seconds(score, 3)

    what = "Scoring 96,000 answers in clips, with intervals"
    yield Figure(what, ms(96_000), "ms", "9,600 answers", ms(9_600), "under 1,000 ms")
    yield against_a_bootstrap(made_up_split(made_up_samples(10_000, 100)))


def against_a_bootstrap(split):
    import numpy as np
    from sklearn.metrics import f1_score

    from sightbench.core.statistics.score import score_answers
    from sightbench.core.tasks import TASKS
    from tests.support.rankings import answered

    answers = answered(split, (7).__rmod__, wrong="class-0")
    pairs = np.unique([[s.label for s in split.samples], answers[0]], return_inverse=True)[1]
    draws = np.random.default_rng(0).integers(len(split.samples), size=(200, len(split.samples)))
    ours = seconds(partial(score_answers, TASKS["classify"], split, answers, False, "macro_f1"), 3)
    theirs = seconds(lambda: [f1_score(*pairs[:, each], average="macro") for each in draws], 3)
    what = "Macro F1 of 10,000 answers, with its interval"
    return Figure(what, 1000 * ours, "ms", "scikit-learn on 200 resamples", 1000 * theirs)


def boards(database, times):
    for view in (PAGE, API):
        few, many, _ = times[view]
        what, target = f"{database}: {view}, 10,000 entries", "25 ms, and 1.5 times the baseline"
        yield Figure(what, many, "ms", "100 entries", few, target)
    slowest = max(times.keys() - {PAGE, API}, key=lambda view: times[view][-1])
    for view, note in ((PAGE, ""), (API, ""), (slowest, " (the slowest other view)")):
        _, many, most = times[view]
        what = f"{database}: {view}{note}, 100,000 entries"
        yield Figure(what, most, "ms", "10,000 entries", many, "under 100 ms")


def exporting():
    def seconds_and_mb(size):
        command = [sys.executable, "manage.py", "board", "show", f"of-{size}", "--format", "csv"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            _, status, used = os.wait4(run.pid, 0)
        assert status == 0
        return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024

    (time, memory), (tenth_time, tenth_memory) = map(seconds_and_mb, (100_000, 10_000))
    what = "Exporting 100,000 entries as CSV"
    yield Figure(f"{what}, CPU time", time, "s", "10,000 entries", tenth_time)
    yield Figure(f"{what}, peak memory", memory, "MB", "10,000 entries", tenth_memory)


def time_boards():
    from sightbench.site.startup import open_site

    open_site()
    from django.test import Client

    from tests.support.rankings import crowd, made_up_board, made_up_samples

    client = Client(SERVER_NAME="localhost")

    def get(path):
        assert client.get(path).status_code == 200

    def medians(path):
        """The sizes take turns, so that a busy moment does not bend their ratio."""
        requests = [partial(get, path.format(f"of-{size}", size // 50)) for size in SIZES]
        rounds = [[1000 * seconds(request) for request in requests] for _ in range(21)]
        return list(map(median, zip(*rounds, strict=True)))

    for size in SIZES:
        crowd(made_up_board(f"of-{size}", made_up_samples(2_500, device=3)), size)
    analyse()
    return {view: medians(path) for view, path in VIEWS.items()}


if __name__ == "__main__":
    print(json.dumps(time_boards()))
