"""Creates and changes contests. From then on, a contest sets its boards' closing time."""

from typing import Any

import msgspec
from django.db import IntegrityError, transaction
from django.utils import timezone

from sightbench.core.errors import Refusal, unknown
from sightbench.core.names import checked_name
from sightbench.core.options.contests import ContestOptions, Definition, PageOptions, PhaseOptions
from sightbench.site.accounts.roles import Viewer
from sightbench.site.boards.models import Board, Phase
from sightbench.site.contests.models import Contest, Stage
from sightbench.site.runs.finals import paused
from sightbench.site.suites.models import Suite

_OF_PHASE = ("closes_at", "daily_quota", "total_quota")
_OF_STAGE = ("name", "opens_at", "entry", "picks", "rerun", "rerun_only")


def create_contest(name: str, definition: Definition, organiser: Viewer) -> Contest:
    try:
        with transaction.atomic():
            contest = Contest.objects.create(name=checked_name("contest", name))
            _define(contest, definition, organiser)
            contest.log(organiser, "Created the contest.")
    except IntegrityError:
        raise Refusal(f"There is already a contest named {name!r}.") from None
    return contest


@transaction.atomic
def edit_contest(contest: Contest, definition: Definition, organiser: Viewer) -> None:
    """Phases are known by their names."""
    before = definition_in(contest)
    _define(contest, definition, organiser)
    fields = Definition.__struct_fields__
    if changed := [name for name in fields if getattr(before, name) != getattr(definition, name)]:
        contest.log(organiser, f"Changed: {', '.join(changed)}.")


def definition_in(contest: Contest) -> Definition:
    return Definition(
        **{name: getattr(contest, name) for name in ContestOptions.__struct_fields__},
        phases=[_options_of(stage) for stage in contest.schedule],
        pages=msgspec.convert(contest.pages, list[PageOptions]),
    )


def summary(contest: Contest) -> dict[str, Any]:
    """As commands and the API report it."""
    final_at = contest.final_at and contest.final_at.isoformat()
    about = {"name": contest.name, "url": contest.get_absolute_url(), "final_at": final_at}
    values: dict[str, Any] = msgspec.to_builtins(definition_in(contest))
    return about | values | {"rules_hash": contest.rules_hash}


def close_boards_at_the_end(contest: Contest) -> None:
    """All at once, since one phase's private scores would tell of the next one's pictures."""
    end = max(stage.last_deadline for stage in contest.schedule)
    Phase.objects.filter(board__in=contest.boards).update(closes_at=end)


def _define(contest: Contest, definition: Definition, organiser: Viewer) -> None:
    known = {(stage.name, stage.target) for stage in contest.schedule}
    new = [each for each in definition.phases if (each.name, each.board) not in known]
    targets = {each.name: _target(each.board, organiser) for each in new}
    added = [board for boards, _ in targets.values() for board in boards]
    contest.lock(*added)
    for board in added:
        _require_free(board, contest)
    for name in ContestOptions.__struct_fields__:
        setattr(contest, name, getattr(definition, name))
    contest.pages = msgspec.to_builtins(definition.pages)
    contest.save()
    stages = {stage.name: stage for stage in contest.schedule}
    is_over = bool(stages) and all(s.last_deadline <= timezone.now() for s in stages.values())
    for options in definition.phases:
        stage = stages.pop(options.name, None) or Stage(contest=contest, phase=Phase())
        if stage.pk and options == _options_of(stage):
            continue
        if is_over:
            raise Refusal(f"{contest} has ended, so its phases cannot change.")
        _set(stage, options, targets.get(options.name))
    for stage in stages.values():
        _require_unused(stage, "be removed or renamed")
        stage.delete()
        stage.phase.delete()
    if stages and all(each.last_deadline <= timezone.now() for each in contest.schedule):
        raise Refusal("Keep a phase that is still to close. To end early, move its closing time.")
    if len({board.dataset.owner_id for board in contest.boards}) > 1:
        raise Refusal("A contest's boards need one owner, since only then they keep one secret.")
    close_boards_at_the_end(contest)


def _set(stage: Stage, options: PhaseOptions, target: tuple[list[Board], str] | None) -> None:
    if stage.pk and stage.phase.is_closed:
        raise Refusal(f"The phase {stage} has closed, and cannot change.")
    if options.closes_at <= timezone.now():
        raise Refusal(f"The closing time of the phase {options.name} has passed already.")
    if stage.pk and (target or options.opens_at != stage.opens_at):
        _require_unused(stage, "get another board or opening time")
    if (
        not stage.pk
        and stage.contest.stages.filter(opens_at__gt=options.opens_at)
        .exclude(attempts=None)
        .exists()
    ):
        raise Refusal(f"The phase {options.name} would come before one that has entries.")
    for name in (*_OF_PHASE, *_OF_STAGE):
        setattr(stage.phase if name in _OF_PHASE else stage, name, getattr(options, name))
    stage.phase.save()
    if target:
        stage.target, stage.rank_by = options.board, target[1]
    stage.save()
    if target:
        stage.boards.set(target[0])


def _options_of(stage: Stage) -> PhaseOptions:
    values = {
        n: getattr(stage.phase if n in _OF_PHASE else stage, n) for n in _OF_PHASE + _OF_STAGE
    }
    return PhaseOptions(board=stage.target, **values)


def _target(name: str, organiser: Viewer) -> tuple[list[Board], str]:
    boards, suites = Board.objects.managed_by(organiser), Suite.objects.managed_by(organiser)
    if board := boards.filter(name=name).first():
        return [board], "score"
    if suite := suites.filter(name=name).first():
        return suite.boards, suite.rank_by
    raise unknown("board or suite", name, [each.name for each in (*boards, *suites)])


def _require_free(board: Board, contest: Contest) -> None:
    if board.stages.exclude(contest=contest).exists():
        raise Refusal(f"{board} is part of another contest. Create a new board for this one.")
    if base := Board.objects.filter(variants__board=board).first():
        raise Refusal(f"{board} is a sweep's variant of {base}. Create a board for the contest.")
    if board.private_share and board.phase.is_closed:
        raise Refusal(f"{board} has closed, which fixed its final entries. Create a new board.")
    if reason := paused(board.edition):
        raise Refusal(reason)


def _require_unused(stage: Stage, change: str) -> None:
    if stage.phase.is_closed or stage.attempts.exists():
        raise Refusal(f"The phase {stage} has entries or has closed, so it cannot {change}.")
