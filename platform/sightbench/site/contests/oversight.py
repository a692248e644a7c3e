"""What organisers do while a contest runs. Each act returns its line of the log."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from sightbench.core.errors import Refusal, unknown
from sightbench.core.options import contests as options
from sightbench.site.accounts.models import Team
from sightbench.site.accounts.roles import Viewer
from sightbench.site.contests.announcements import post, retract, tell
from sightbench.site.contests.definitions import close_boards_at_the_end
from sightbench.site.contests.entrants import admitted, decide, renew_link
from sightbench.site.contests.models import Attempt, Contest, Extension
from sightbench.site.contests.results import standing_part
from sightbench.site.contests.schedule import run_again
from sightbench.site.methods.models import Kind
from sightbench.site.runs.models import Run
from sightbench.site.runs.results import set_published


def teams_in(contest: Contest) -> QuerySet[Team]:
    present = Team.objects.filter(pk__in=admitted(contest).filter(team=None).values("user__team"))
    return (present | Team.objects.filter(pk__in=contest.entrants.values("team"))).order_by("name")


@transaction.atomic
def disqualify(contest: Contest, organiser: Viewer, team: str, reason: str) -> str:
    """The team leaves the contest's tables, and its runs those of the boards."""
    contest.lock()
    found = _team_named(contest, team)
    barred, _ = contest.disqualifications.update_or_create(team=found, defaults={"reason": reason})
    admitted(contest).filter(user__team=found, team=None).update(team=found)
    runs = Run.objects.filter(edition__board__in=contest.boards, team=found, published=True)
    barred.withdrawn.add(*runs)
    for run in runs.filter(later=None):
        set_published(run, False)
    _tell(contest, found, f"{found} is disqualified", reason)
    return contest.log(organiser, f"Disqualified {found}: {reason}")


@transaction.atomic
def reinstate(contest: Contest, organiser: Viewer, team: str) -> str:
    contest.lock()
    found = _team_named(contest, team)
    if not (barred := contest.disqualifications.filter(team=found).first()):
        raise Refusal(f"{found} is not disqualified.")
    for run in barred.withdrawn.all():
        set_published(run, True)
    barred.delete()
    _tell(contest, found, f"{found} is back in", "Its disqualification has been lifted.")
    return contest.log(organiser, f"Reinstated {found}.")


@transaction.atomic
def extend(
    contest: Contest,
    organiser: Viewer,
    team: str,
    phase: str,
    closes_at: datetime | None = None,
    extra_runs: int | None = None,
) -> str:
    """What is given replaces what the team had been granted in that phase."""
    contest.lock()
    found, stage = _team_named(contest, team), contest.stage_named(phase)
    if stage.last_deadline <= timezone.now():
        raise Refusal(f"The phase {stage} has closed for every team, which fixed its entries.")
    extension, granted = stage.extensions.get_or_create(team=found)[0], []
    if closes_at:
        extension.closes_at = closes_at = options.in_utc(closes_at)
        if closes_at < max(stage.closes_at, timezone.now()):
            raise Refusal("The new deadline cannot lie in the past, or before the phase's own.")
        granted.append(f"until {closes_at:%Y-%m-%d at %H:%M} UTC")
    if extra_runs is not None:
        extension.extra_runs = extra_runs
        granted.append(f"{extra_runs:,} more on each quota")
    if not granted:
        raise Refusal("Give a later deadline, more runs, or both.")
    extension.save()
    close_boards_at_the_end(contest)
    text = f"Gave {found} {' and '.join(granted)} in the phase {stage}."
    _tell(contest, found, "Your team has an extension", text)
    return contest.log(organiser, text)


@transaction.atomic
def rerun(contest: Contest, organiser: Viewer, entry: int) -> str:
    """The new score replaces the old one in every phase. If it gets none, the old one stands."""
    contest.lock()
    if not (attempt := Attempt.objects.filter(stage__contest=contest, pk=entry).first()):
        raise Refusal(f"{contest} has no entry {entry}.")
    if not contest.stages.filter(settled_at=None).exists():
        raise Refusal(f"The final entries of {contest} are recorded, and cannot be run again.")
    if contest.disqualifications.filter(team=attempt.team).exists():
        raise Refusal(f"{attempt.team} is disqualified. Reinstate it first.")
    parts = list(attempt.parts.order_by("pk"))
    if not parts or parts[0].version.kind != Kind.CODE:
        raise Refusal(f"Entry {entry} has no code to run.")
    if not all(part.last_job.is_done for part in parts):
        raise Refusal(f"Entry {entry} is being judged now.")
    for board in dict.fromkeys(part.board for part in parts):
        part = standing_part(attempt, board)
        is_published = part.run.published if part.run else part.publishes
        run_again(part, board, is_published).part_of.set(part.part_of.all())
    return contest.log(organiser, f"Ran entry {entry} of {attempt.team} again.")


# Each of `contest_acts.ACTS`, given the contest, the organiser and its options.
DEEDS: dict[str, Callable[..., str]] = {
    "announce": post,
    "retract": retract,
    "admit": partial(decide, admit=True),
    "decline": partial(decide, admit=False),
    "renew-link": renew_link,
    "extend": extend,
    "disqualify": disqualify,
    "reinstate": reinstate,
    "rerun": rerun,
}


def desk_of(contest: Contest) -> dict[str, Any]:
    """What only its organisers know, as the page, commands and the API report it."""
    entrants = contest.entrants.select_related("team", "user__team").order_by("-state", "pk")
    extensions = Extension.objects.filter(stage__contest=contest).select_related("team", "stage")
    entered = {each.listed_as for each in entrants}
    return {
        "invitation": f"{contest.get_absolute_url()}enter/?code={contest.invitation}",
        "entrants": [
            {
                "username": each.user.username,
                "name": contest.roster.get(each.listed_as, ""),
                "listed_as": each.listed_as,
                "team": (each.team or each.user.team).name,
                "state": each.state,
                "has_submitted": bool(each.team),
            }
            for each in entrants
        ],
        "not_entered": [key for key in contest.roster if key not in entered],
        "disqualified": dict(contest.disqualifications.values_list("team__name", "reason")),
        "extensions": [
            {"team": e.team.name, "phase": e.stage.name}
            | {"closes_at": e.closes_at, "extra_runs": e.extra_runs}
            for e in extensions
        ],
        "log": list(contest.acts.values("created_at", "organiser", "text")),
    }


def _team_named(contest: Contest, name: str) -> Team:
    if team := teams_in(contest).filter(name=name).first():
        return team
    raise unknown(f"team in {contest}", name, teams_in(contest).values_list("name", flat=True))


def _tell(contest: Contest, team: Team, subject: str, text: str) -> None:
    own = admitted(contest).filter(Q(team=team) | Q(team=None, user__team=team))
    tell(contest, own.select_related("user"), subject, text)
