"""Turns a submitted file of predictions into a run that is done."""

from django.utils import timezone

from sightbench import blobs
from sightbench.jobs.leases import Lease
from sightbench.jobs.queues import HERE
from sightbench.runs.models import Result, Run
from sightbench.runs.results import save_result, score_run
from sightbench.submissions.models import Submission
from sightbench.submissions.predictions import read_predictions
from sightbench_judge.transcript import Transcript
from sightbench_judge.verdicts import Verdict


def score_later(submission: Submission, lease: Lease) -> None:
    """In a worker, as the check of a file that is too long to score within its request."""
    lease.progress("scoring the predictions", 0, 0)
    run, file = submission.new_run(), blobs.local_path(submission.version.predictions)
    transcripts = read_predictions(file, f"{submission.version.method}.csv", run.edition)
    result = score_run(run, transcripts)
    with lease.finishing():
        _record(submission, run, result, transcripts)


def score_now(submission: Submission, transcripts: list[Transcript]) -> None:
    run = submission.new_run()
    _save_as_done(submission)
    _record(submission, run, score_run(run, transcripts), transcripts)


def _record(
    submission: Submission, run: Run, result: Result, transcripts: list[Transcript]
) -> None:
    _save_as_done(run)
    submission.run = result.run = run
    submission.save(update_fields=["run"])
    save_result(result, transcripts)


def _save_as_done(job: Run | Submission) -> None:
    job.queue, job.state, job.verdict = HERE, job.State.DONE, Verdict.OK
    job.finished_at = timezone.now()
    job.save()
