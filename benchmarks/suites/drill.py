"""200 submissions go to two workers, on PostgreSQL and Redis with the default leases, while each
fault strikes once at a seeded moment. A time runs until the jobs that it hit are done.
"""

from benchmarks.drill import run_drill
from benchmarks.figures import Figure
from tests.support.deployment import production

SUBMISSIONS = 200


def measure(folder):
    with production(folder) as deployment:
        outcome = run_drill(deployment, SUBMISSIONS, seed=1)
    assert not outcome.complaints, outcome.complaints
    what = (
        f"With one result, the right answers and the right quota, after {outcome.retried} retries"
    )
    yield Figure(what, outcome.accepted, "submissions", "sent", SUBMISSIONS, "all")
    for fault, seconds in sorted(outcome.resumed_s.items()):
        yield Figure(fault, seconds, "s", "no fault", outcome.undisturbed_s, "under 60 s")
