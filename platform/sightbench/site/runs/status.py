"""How a check or a run stands, as one viewer may know it."""

from dataclasses import dataclass, replace
from typing import Annotated

from sightbench.core.methods.advice import with_advice
from sightbench.core.options import about
from sightbench.site.accounts.roles import Viewer
from sightbench.site.boards.secrecy import shows_details
from sightbench.site.jobs.models import Job
from sightbench.site.jobs.queues import place_in_queue
from sightbench.site.jobs.workers import why_uploads_wait
from sightbench.site.methods.models import Kind, Method
from sightbench.site.runs.models import Run
from sightbench.site.runs.ownership import may_manage
from sightbench_judge.verdicts import Verdict

_PLATFORMS_FAULT = "The fault was the platform's, and not the method's."
_EXPLANATIONS = {
    Verdict.ERROR: "The method failed.",
    Verdict.TIME_LIMIT: "The method went over the board's time limit.",
    Verdict.MEMORY_LIMIT: "The method went over the board's memory limit.",
    Verdict.BAD_ANSWER: "The method gave an answer of the wrong form.",
    Verdict.CANCELLED: "It was cancelled.",
    Verdict.PLATFORM_FAULT: _PLATFORMS_FAULT,
    Verdict.SCORER_FAULT: "The board's scorer failed, which is its maintainer's fault. "
    "The answers are kept, and will be scored once the scorer is mended.",
}


@dataclass(frozen=True)
class Status:
    state: Annotated[str, about("", "queued, running or done.")]
    place: Annotated[int | None, about("", "In the queue, from 1.")]
    stage: str
    done: int
    total: int
    verdict: str
    fault: Annotated[str, about("", "method, platform or maintainer. Empty where nothing failed.")]
    explanation: str  # Holds nothing that the method wrote.
    message: Annotated[str, about("", "A cause or a warning. Like the log, empty if withheld.")]
    log: str


def job_status(job: Job, log: str, *, shows_text: bool = True, started: bool = True) -> Status:
    is_queued, is_running = job.state == Job.State.QUEUED, job.state == Job.State.RUNNING
    fault = ""
    explanation = (why_uploads_wait(job.queue) or "") if is_queued else ""
    if job.verdict and job.verdict != Verdict.OK:
        verdict = Verdict(job.verdict)
        if verdict is not Verdict.CANCELLED:
            fault = "method" if started and verdict is not Verdict.PLATFORM_FAULT else "platform"
        if verdict is Verdict.SCORER_FAULT:
            fault = "maintainer"
        explanation = _PLATFORMS_FAULT if fault == "platform" else _EXPLANATIONS[verdict]
    has_message = fault or job.verdict == Verdict.OK  # A check that passed can hold a warning.
    return Status(
        state=job.state,
        place=place_in_queue(job) if is_queued else None,
        # How far it had come when it ended is the method's to choose, and so could carry a secret.
        stage=job.stage if is_running else "",
        done=job.done if is_running else 0,
        total=job.total if is_running else 0,
        verdict=job.verdict,
        fault=fault,
        explanation=explanation,
        message=with_advice(job.message) if shows_text and has_message else "",
        log=log if shows_text else "",
    )


def run_status(run: Run, viewer: Viewer) -> Status:
    # An upload's requirements and weights were had for its check, so losing them is our fault.
    started = bool(run.machine) or run.version.method.origin != Method.Origin.UPLOAD
    status = job_status(run, run.log, shows_text=shows_log(run, viewer), started=started)
    if run.verdict == Verdict.CANCELLED and run.message and may_manage(run, viewer):
        return replace(status, explanation=run.message)  # No method writes this one.
    return status


def shows_log(run: Run, viewer: Viewer) -> bool:
    """A log can quote both the pictures that a method saw and its own code."""
    is_open_code = run.version.kind == Kind.BUILT_IN
    return (is_open_code or may_manage(run, viewer)) and shows_details(run.edition, viewer)
