"""A contest as its entrants and the public see it."""

from collections.abc import Sequence
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from sightbench.core.errors import Refusal
from sightbench.core.options.contests import ADMISSIONS
from sightbench.site.accounts.copiers import rows_a_page
from sightbench.site.accounts.models import User
from sightbench.site.boards.models import Board
from sightbench.site.boards.secrecy import has_secrets
from sightbench.site.contests import entrants
from sightbench.site.contests.announcements import announcements_for
from sightbench.site.contests.models import Contest, Stage
from sightbench.site.contests.picks import entry_rule, own_entries, pick, why_not_pick
from sightbench.site.contests.results import editions_of
from sightbench.site.contests.schedule import awaited
from sightbench.site.contests.standings import table_of
from sightbench.site.contests.targets import suite_of
from sightbench.site.pages.forms.contests import PicksForm
from sightbench.site.runs.hosts import host_of
from sightbench.site.runs.quotas import quota_of
from sightbench.site.web.contests import contest_to_enter, find_contest, find_phase, require_inside
from sightbench.site.web.forms import cleaned, refusal_as_message
from sightbench.site.web.guards import signed_in

TEAMS_A_PAGE = 50


def contest_list(request: HttpRequest) -> HttpResponse:
    contests = Contest.objects.visible_to(request.user)
    page = Paginator(contests, 24).get_page(request.GET.get("page"))
    return render(request, "contests/list.html", {"page": page})


def contest_page(request: HttpRequest, name: str) -> HttpResponse:
    contest = find_contest(request.user, name)
    context: dict[str, Any] = {
        "admission": ADMISSIONS[contest.admission],
        "phases": [(stage, entry_rule(stage)) for stage in contest.schedule],
        "announcements": announcements_for(contest, request.user),
    }
    return in_frame(request, contest, "page", **context)


def rules_page(request: HttpRequest, name: str) -> HttpResponse:
    contest = find_contest(request.user, name)
    text = contest.rules or "It has no rules beyond its phases."
    return in_frame(request, contest, "text", text=text, tab="rules")


def text_page(request: HttpRequest, name: str, number: int) -> HttpResponse:
    contest = find_contest(request.user, name)
    if not 1 <= number <= len(contest.pages):
        raise Http404
    return in_frame(request, contest, "text", text=contest.pages[number - 1]["text"], tab=number)


@login_required
def enter_page(request: HttpRequest, name: str) -> HttpResponse:
    user, code = signed_in(request), request.GET.get("code", "")
    contest = contest_to_enter(user, name, code)
    if request.method == "POST":
        with refusal_as_message(request):
            if "accept" not in request.POST:
                raise Refusal("Accept the rules to enter.")
            entrant = entrants.enter(contest, user, request.POST.get("rules_hash", ""), code)
            if entrant.state != entrants.State.ADMITTED:
                return redirect(request.get_full_path())
            messages.success(request, f"You are in {contest.title}.")
            return redirect(contest)
    context = {
        "contest": contest,
        "entrant": entrants.entrant_in(contest, user),
        "obstacle": entrants.why_not_enter(contest, user, code),
        "announcements": announcements_for(contest, user).filter(to="waiting"),
    }
    return render(request, "contests/enter.html", context)


def phase_page(request: HttpRequest, name: str, phase: str) -> HttpResponse:
    stage, user = find_phase(request.user, name, phase), request.user
    boards = list(stage.boards.filter(pk__in=Board.objects.visible_to(user).values("pk")))
    table = table_of(stage)
    pages = Paginator(cast("Sequence[object]", table.standing), rows_a_page(user, TEAMS_A_PAGE))
    context: dict[str, Any] = {
        "stage": stage,
        "tab": stage,
        "boards": boards,
        "entry_rule": entry_rule(stage),
        "table": table if stage.has_opened else None,
        "page": pages.get_page(request.GET.get("page")),
        "awaited": stage.phase.is_closed and not stage.settled_at and awaited(stage),
        "targets": _submit_pages(stage, boards),
        "deadline": stage.closes_at,
        "daily_quota": stage.phase.runs_a_day(any(map(has_secrets, editions_of(stage)))),
    }
    if isinstance(user, User) and entrants.admitted(stage.contest).filter(user=user).exists():
        context["deadline"] = stage.deadline_of(user.team)
        context["own"] = own_entries(stage, user, table.standing)
        context["may_pick"] = not why_not_pick(stage, user)
        if (place := table.standing.places.get(user.team_id)) is not None:
            context["own_rank"] = table.standing.ranked.ranks[place]
            context["own_page"] = place // TEAMS_A_PAGE + 1
        if not entrants.why_not_submit(stage.contest, user):
            # While a team's extension lasts, its uploads to the same board go to that phase.
            is_open = any(host_of(b).phase_for(user.team) == stage.phase for b in boards[:1])
            context["may_submit"] = is_open and not stage.rerun_only
            if context["may_submit"] and len(boards) == 1:
                context["quota"] = quota_of(user.team, boards[0])
            context["may_practise"] = stage.contest.final_at and stage.contest.practice
    return in_frame(request, stage.contest, "phase", **context)


@login_required
@require_POST
def pick_entry(request: HttpRequest, name: str, phase: str) -> HttpResponse:
    stage, user = find_phase(request.user, name, phase), signed_in(request)
    require_inside(stage.contest, user)
    with refusal_as_message(request):
        entries = [] if "clear" in request.POST else cleaned(PicksForm(request.POST))["entries"]
        messages.success(request, pick(stage, user, entries))
    return redirect(stage)


def in_frame(
    request: HttpRequest, contest: Contest, template: str, status: int = 200, **context: Any
) -> HttpResponse:
    user, entrant = request.user, entrants.entrant_in(contest, request.user)
    organises = entrants.organises(user, contest)
    frame = {
        "contest": contest,
        "schedule": contest.schedule,
        "tab": template,
        "entrant": entrant,
        "organises": organises,
        "is_inside": organises or (entrant and entrant.state == entrants.State.ADMITTED),
        "may_enter": not entrant and not contest.final_at and contest.admission != "invitation",
    }
    if isinstance(user, User):
        frame["may_enter"] = not entrant and not entrants.why_not_enter(contest, user, "")
        barred = contest.disqualifications.filter(team=user.team).first()
        frame["obstacle"] = entrant and (barred or entrants.why_not_submit(contest, user))
    return render(request, f"contests/{template}.html", frame | context, status=status)


def _submit_pages(stage: Stage, boards: list[Board]) -> dict[str, str]:
    if suite := suite_of(stage, boards):
        return {suite.name: reverse("suite-submit", args=[suite.name])}
    return {board.name: reverse("submit", args=[board.name]) for board in boards}
