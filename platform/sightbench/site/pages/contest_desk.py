"""A contest as its organisers run it."""

from typing import Any

import msgspec
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from sightbench.core.contest_files import read_definition, read_roster
from sightbench.core.errors import Refusal
from sightbench.site.boards.models import Board
from sightbench.site.contests.definitions import create_contest, definition_in, edit_contest
from sightbench.site.contests.downloads import submissions_to
from sightbench.site.contests.entrants import State, decide, set_roster
from sightbench.site.contests.models import Contest
from sightbench.site.contests.oversight import DEEDS, desk_of, teams_in
from sightbench.site.contests.reports import report_of
from sightbench.site.pages.contests import in_frame
from sightbench.site.pages.forms.contests import DefinitionForms, FileForm, RosterForm, act_form
from sightbench.site.pages.tables import headed_scores
from sightbench.site.suites.models import Suite
from sightbench.site.web.conflicts import revision
from sightbench.site.web.contests import find_contest
from sightbench.site.web.forms import cleaned, refusal_as_message, refusal_on
from sightbench.site.web.guards import contest_managers_only, organisers_only
from sightbench.site.web.uploads import on_disk


@organisers_only
def new_contest_page(request: HttpRequest) -> HttpResponse:
    is_posted, is_file = request.method == "POST", "from_file" in request.POST
    forms = DefinitionForms(None, request.POST if is_posted and not is_file else None)
    file_form = FileForm(*(request.POST, request.FILES) if is_file else (), auto_id="file-%s")
    form = file_form if is_file else forms.settings
    if (file_form if is_file else forms).is_valid():
        with refusal_on(form):
            if is_file:
                with on_disk(form.cleaned_data["file"]) as file:
                    definition = read_definition(file, "contest.toml")
            else:
                definition = forms.definition
            contest = create_contest(form.cleaned_data["name"], definition, request.user)
            messages.success(request, f"The contest {contest} is created.")
            return redirect(contest)
    return _form_page(request, forms, file_form=file_form)


@contest_managers_only
def edit_page(request: HttpRequest, name: str) -> HttpResponse:
    contest = find_contest(request.user, name)
    forms = DefinitionForms(definition_in(contest), request.POST or None)
    if forms.is_valid():
        with refusal_on(forms.settings), transaction.atomic():
            contest.lock()
            if request.POST.get("revision") != _revision(contest):
                raise Refusal(
                    "Someone changed the contest after you opened this page, so nothing was "
                    "saved. Save again to replace their change."
                )
            edit_contest(contest, forms.definition, request.user)
            messages.success(request, f"The contest {contest} is saved.")
            return redirect(contest)
        contest.refresh_from_db()
    return _form_page(request, forms, contest=contest, revision=_revision(contest))


@contest_managers_only
def desk_page(request: HttpRequest, name: str) -> HttpResponse:
    contest, act = find_contest(request.user, name), request.POST.get("act", "")
    stages, teams = contest.schedule, [team.name for team in teams_in(contest)]
    unclosed = [stage.name for stage in stages if stage.last_deadline > timezone.now()]
    choices = {
        "announce": {"phase": [stage.name for stage in stages]},
        "extend": {"team": teams, "phase": unclosed},
        "disqualify": {"team": teams},
    }
    forms = {n: act_form(n, request.POST if n == act else None, **choices[n]) for n in choices}
    roster = RosterForm(*(request.POST, request.FILES) if act == "roster" else ())
    if roster.is_valid():
        sent = roster.cleaned_data["file"]
        with refusal_on(roster, "file"), on_disk(sent) as file:
            return _done(request, set_roster(contest, request.user, read_roster(file, sent.name)))
    elif act in forms and forms[act].is_valid():
        with refusal_on(forms[act]):
            return _done(request, DEEDS[act](contest, request.user, **forms[act].cleaned_data))
    elif act == "admit-all":
        with refusal_as_message(request), transaction.atomic():
            shown = contest.entrants.filter(user__username__in=request.POST.getlist("username"))
            waiting = list(shown.filter(state=State.WAITING).select_related("user"))
            for each in waiting:
                decide(contest, request.user, each.user.username, admit=True)
            messages.success(request, f"Admitted {len(waiting)}.")
        return redirect(request.get_full_path())
    elif act in DEEDS and act not in forms:
        return _pressed(request, contest, act)
    desk = desk_of(contest)
    link = request.build_absolute_uri(desk["invitation"])
    context = {"desk": desk, "link": link, "forms": forms, "roster": roster, "choices": choices}
    page = Paginator(desk["entrants"], 25).get_page(request.GET.get("page"))
    context |= {
        "page": page,
        "waiting": [each["username"] for each in page if each["state"] == State.WAITING],
        "announcements": contest.announcements.all(),
        "log": Paginator(desk["log"], 25).get_page(request.GET.get("log")),
    }
    return in_frame(request, contest, "desk", 400 if act else 200, **context)


@contest_managers_only
def submissions_page(request: HttpRequest, name: str) -> HttpResponse:
    contest = find_contest(request.user, name)
    if request.method == "POST":
        return _pressed(request, contest, "rerun")
    sent = submissions_to(contest).select_related("run__edition__board__phase")
    page = Paginator(sent, 50).get_page(request.GET.get("page"))
    scores = headed_scores(each.run for each in page if each.run)
    context: dict[str, Any] = {
        "page": page,
        "rows": [(each, scores.get(each.run_id or 0)) for each in page],
        "may_rerun": contest.stages.filter(settled_at=None).exists(),
        "barred": set(contest.disqualifications.values_list("team", flat=True)),
    }
    return in_frame(request, contest, "submissions", **context)


@contest_managers_only
def report_page(request: HttpRequest, name: str) -> HttpResponse:
    contest = find_contest(request.user, name)
    return in_frame(request, contest, "report", report=contest.final_at and report_of(contest))


def _pressed(request: HttpRequest, contest: Contest, act: str) -> HttpResponse:
    with refusal_as_message(request):
        given = cleaned(act_form(act, request.POST))
        messages.success(request, DEEDS[act](contest, request.user, **given))
    return redirect(request.get_full_path())


def _done(request: HttpRequest, text: str) -> HttpResponse:
    messages.success(request, text)
    return redirect(request.path)


def _revision(contest: Contest) -> str:
    return revision(msgspec.to_builtins(definition_in(contest)))


def _form_page(request: HttpRequest, forms: DefinitionForms, **context: object) -> HttpResponse:
    user = request.user
    targets = [*Board.objects.managed_by(user).without_variants(), *Suite.objects.managed_by(user)]
    context |= {"forms": forms, "targets": targets}
    return render(request, "contests/form.html", context, status=400 if request.POST else 200)
