"""Sends submissions to a running site while its parts are killed, then audits what it stored."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import NamedTuple

from benchmarks.drill import faults
from benchmarks.drill.audit import audit
from benchmarks.drill.contest import Contest
from tests.support.site import wait_for

_PATTERNS = (0, 9, 22, 63)  # Each makes the method give other answers.


class Outcome(NamedTuple):
    accepted: int
    retried: int  # Checks and runs that took more than one attempt.
    resumed_s: dict[str, float]  # From each fault until the jobs that it hit were done.
    undisturbed_s: float  # The same, with no fault.
    complaints: list[str]


def run_drill(deployment, submissions, seed):
    """Each kind of fault strikes once, in a seeded order, during uploads and runs."""
    random, contest = Random(seed), Contest(deployment, teams=10)

    def upload(numbers):
        # The pause keeps the method alive long enough to be hit.
        return [contest.upload(each, shift=_PATTERNS[each % 4], fit_s=0.2) for each in numbers]

    def strike(fault, numbers):
        """The submissions that were accepted meanwhile, and the seconds that the fault cost."""
        with ThreadPoolExecutor(1) as uploader:
            uploads = uploader.submit(upload, numbers)
            time.sleep(random.uniform(0, 0.3))
            target = faults.busy_target(deployment, random)
            hit, started = contest.jobs("state = 'running'"), time.monotonic()
            fault(deployment, target)
            wait_for(lambda: not hit & contest.jobs("state <> 'done'"))
            seconds = time.monotonic() - started
        contest.wait_until_idle()
        return uploads.result(), seconds

    undisturbed, undisturbed_s = strike(lambda *_: None, range(len(_PATTERNS)))
    kinds = faults.PRODUCTION if deployment.postgres else faults.EMBEDDED
    accepted, resumed_s = [], {}
    for step, fault in enumerate(random.sample(kinds, len(kinds))):
        uploads, seconds = strike(fault, range(step, submissions, len(kinds)))
        accepted += uploads
        resumed_s[fault.__name__.replace("_", " ").capitalize()] = seconds
    retried, complaints = len(contest.jobs("attempts > 1")), audit(contest, undisturbed, accepted)
    return Outcome(len(accepted), retried, resumed_s, undisturbed_s, complaints)
