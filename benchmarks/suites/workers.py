"""Workers empty a queue, on PostgreSQL and Redis. A small submission is uploaded through the API,
checked, and judged on two folds of six images.
"""

from functools import partial

from benchmarks.drill.contest import Contest
from benchmarks.figures import Figure, seconds
from tests.support.deployment import production

SUBMISSIONS = 30
RUNS = 8
QUEUE_RUNS = """
from django.db import transaction
from sightbench.site.methods.versions import resolve_method
from sightbench.site.runs.lifecycle import new_run
from sightbench.site.runs.lifecycle import queue_run
with transaction.atomic():
    for _ in range({count}):
        queue_run(new_run(Board.objects.get().edition, resolve_method({method!r}), {params!r}))
"""
SPAN = """
from django.db.models import Max, Min
runs = Run.objects.filter(pk__in=Run.objects.order_by("-pk").values("pk")[:{count}])
span = runs.aggregate(span=Max("finished_at") - Min("started_at"))["span"]
print(span.total_seconds())
"""


def measure(folder):
    with production(folder, workers=1) as deployment:
        contest = Contest(deployment, teams=5)

        def seconds_for_runs(count):
            params = {"work": 10**8}  # Additions, in each of a run's two folds.
            contest.shell(QUEUE_RUNS.format(count=count, method=str(contest.method), params=params))
            contest.wait_until_idle()
            return float(contest.shell(SPAN.format(count=count)))

        def submit_all():
            for number in range(SUBMISSIONS):
                contest.upload(number, shift=number)
            contest.wait_until_idle()

        each = seconds(submit_all) / SUBMISSIONS
        here = seconds(partial(deployment.site.run, "evaluate", "tiny", contest.method), 3)
        what = f"Each of {SUBMISSIONS} small submissions, through one worker"
        yield Figure(what, each, "s", "`sightbench evaluate` of it", here, "under 1 s")

        alone = [seconds_for_runs(count) for count in (RUNS, 1)]
        deployment.start_service("worker", "worker-2")
        deployment.wait_until_ready(workers=2)
        seconds_for_runs(2)  # By then the new worker has started up.
        for what, count, one, target in (
            (f"{RUNS} CPU-bound runs on two workers", RUNS, alone[0], "1.7x"),
            ("One such run, its folds shared by two workers", 1, alone[1], ""),
        ):
            yield Figure(what, seconds_for_runs(count), "s", "one worker", one, target)
        assert not contest.jobs("verdict <> 'ok'")
