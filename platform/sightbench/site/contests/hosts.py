"""A contest's terms of entry. Every upload to one of its boards passes here, by any route."""

from collections.abc import Sequence
from copy import copy

from django.utils import timezone

from sightbench.site.accounts.models import Team, User
from sightbench.site.accounts.roles import Viewer
from sightbench.site.boards.models import Board, Phase
from sightbench.site.boards.secrecy import has_secrets
from sightbench.site.contests.entrants import admitted, why_not_submit
from sightbench.site.contests.models import Attempt, Contest, Stage
from sightbench.site.contests.results import has_failed, standing_part
from sightbench.site.methods.models import Kind
from sightbench.site.runs.hosts import Host
from sightbench.site.runs.models import Run, Submission


def contest_host(board: Board) -> Host | None:
    contest = Contest.objects.filter(stages__boards=board).first()
    return ContestHost(board, contest) if contest else None


class ContestHost(Host):
    """It answers for the moment at which it was made, so that no close falls between answers."""

    is_contest = True

    def __init__(self, board: Board, contest: Contest) -> None:
        super().__init__(board)
        self.contest, self._now = contest, timezone.now()
        self._stages = list(contest.stages.filter(boards=board).select_related("phase"))

    def why_barred(self, author: User) -> str | None:
        contest = self.contest
        if reason := why_not_submit(contest, author):
            return reason
        if contest.final_at:
            return None if contest.practice else f"{contest} has ended."
        if stage := self._open_to(author.team):
            only = f"The phase {stage} of {contest} takes no uploads: it reruns each team's entry."
            return only if stage.rerun_only else None
        if stage := next((each for each in self._stages if each.opens_at > self._now), None):
            return (
                f"The phase {stage} of {contest} opens on {stage.opens_at:%Y-%m-%d at %H:%M} UTC."
            )
        closed = (stage := self._stages[-1]).deadline_of(author.team)
        return f"The phase {stage} of {contest} closed on {closed:%Y-%m-%d at %H:%M} UTC."

    def phase_for(self, team: Team) -> Phase:
        """Practice and reruns spend the quota of the board's own."""
        if not (stage := self._open_to(team)):
            return self.board.phase
        phase = copy(stage.phase)
        if extension := stage.extensions.filter(team=team).first():
            daily, total = phase.runs_a_day(has_secrets(self.board.edition)), phase.total_quota
            phase.daily_quota = daily and daily + extension.extra_runs
            phase.total_quota = total and total + extension.extra_runs
        return phase

    def assign(self, submission: Submission) -> None:
        if stage := self._open_to(submission.team):
            submission.phase = stage.phase
        else:
            submission.publishes = False

    def record(self, submissions: Sequence[Submission]) -> None:
        team = submissions[0].team
        if not (stage := self._open_to(team)):
            return
        own = [each for each in submissions if each.phase_id == stage.phase_id]
        if own[0].board_id == self.board.pk:
            attempt = _lacking(stage, own) or Attempt(stage=stage, team=team)
            attempt.sent_at = self._now
            attempt.save()
            attempt.parts.add(*own)
            admitted(self.contest).filter(user__team=team, team=None).update(team=team)

    def awaited(self) -> str | None:
        is_open = self.contest.stages.filter(settled_at=None).exists()
        return f"the entries of the contest {self.contest}" if is_open else None

    def why_fixed(self, submission: Submission, action: str) -> str | None:
        if barred := self.contest.disqualifications.filter(team=submission.team).first():
            return str(barred)
        for attempt in submission.part_of.select_related("stage__phase"):
            if attempt.source_id or attempt.stage.deadline_of(submission.team) <= self._now:
                return f"The entries to the phase {attempt.stage} of {self.contest} are fixed."
            if action == "cancel" and submission.phase_id == self.board.phase_id:
                return "An organiser started this rerun, and only an organiser can cancel it."
            if action == "publish" and (newest := standing_part(attempt, self.board)) != submission:
                return f"In its entry, submission {newest.pk} has taken its place. Publish that."
        if self.contest.final_at and action == "publish":
            return f"{self.contest} has ended, and practice is not published."
        return None

    def start(self, run: Run) -> None:
        """Its team may have been disqualified while it was being checked."""
        barred = self.contest.disqualifications.filter(team=run.team_id).first()
        if barred and run.published:
            barred.withdrawn.add(run)
            run.published = False
            run.save(update_fields=["published"])

    def log(self, organiser: Viewer, act: str) -> None:
        self.contest.log(organiser, act)

    def _open_to(self, team: Team) -> Stage | None:
        opened = (each for each in self._stages if each.opens_at <= self._now)
        return next((each for each in opened if self._now < each.deadline_of(team)), None)


def _lacking(stage: Stage, parts: Sequence[Submission]) -> Attempt | None:
    """A suite's boards can be sent to one by one, as predictions must be, under one name."""
    if len(parts) == stage.boards.count():
        return None
    first, alike = parts[0], Submission.objects.filter(phase=stage.phase)
    if first.version.kind == Kind.PREDICTIONS:
        alike = alike.filter(version__method=first.version.method, version__kind=Kind.PREDICTIONS)
    else:
        alike = alike.filter(version=first.version, params=first.params)
    own = stage.attempts.filter(team=first.team, source=None, parts__in=alike)
    if not (last := own.order_by("pk").last()):
        return None
    there = last.parts.filter(board__in=[each.board for each in parts])
    return last if all(map(has_failed, there)) else None
