import re
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from sightbench.core import limits
from sightbench.core.errors import Refusal
from sightbench.site.accounts.roles import Viewer
from sightbench.site.boards.image_ids import has_public_test_images
from sightbench.site.boards.models import Board
from sightbench.site.jobs.workers import why_uploads_wait
from sightbench.site.pages.forms.submissions import BaselineForm, SubmitForm
from sightbench.site.pages.tables import headed_scores
from sightbench.site.runs.lifecycle import run_baseline
from sightbench.site.runs.models import Submission
from sightbench.site.runs.ownership import is_too_late, why_fixed
from sightbench.site.runs.quotas import quota_of
from sightbench.site.runs.status import job_status
from sightbench.site.runs.submissions import cancel_submission, obstacle
from sightbench.site.suites.models import Suite, SuiteSubmission
from sightbench.site.web.forms import refusal_on
from sightbench.site.web.guards import (
    board_managers_only,
    signed_in,
)
from sightbench.site.web.lookups import find_board, own_submission
from sightbench.site.web.uploads import refuse_large_body, submit_upload

_AGAIN = re.compile("[0-9]{1,9}")


@csrf_exempt  # The check reads the whole body, so it waits until the size is known to be allowed.
@login_required
def submit_page(request: HttpRequest, name: str) -> HttpResponse:
    refuse_large_body(request)
    author, board = signed_in(request), find_board(request.user, name)
    context = {
        "board": board,
        "obstacle": obstacle(author, board),
        "quota": quota_of(author.team, board),
        "takes_predictions": has_public_test_images(board.edition, author),
        "columns": ("id", *board.definition.columns.needed),
    }
    return upload_page(request, board, "submissions/submit.html", context)


@csrf_protect
def upload_page(
    request: HttpRequest, to: Board | Suite, template: str, context: dict[str, Any]
) -> HttpResponse:
    boards = [to] if isinstance(to, Board) else to.boards
    form = SubmitForm(boards, request)
    if not form.is_bound and (again := _AGAIN.fullmatch(request.GET.get("again", ""))):
        # Its method may have been deleted since, and then the form starts empty.
        for earlier in Submission.objects.listed_for(request.user).filter(pk=again[0]):
            form.start_from(earlier)
    if form.is_valid():
        values = form.cleaned_data
        try:
            files, paths = values.pop("file"), values.pop("paths").splitlines()
            return redirect(submit_upload(to, signed_in(request), files, paths, **values))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    context |= {
        "form": form,
        "baseline_form": BaselineForm(boards),
        "delay": why_uploads_wait("checks"),
        "no_pretrained": any(board.no_pretrained for board in boards),
        "no_extra_data": any(board.no_extra_data for board in boards),
        "most_bytes": limits.METHOD_BYTES,
        "server": request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, template, context, status=400 if form.is_bound else 200)


@board_managers_only
@require_http_methods(["GET", "HEAD", "POST"])
def start_baseline(request: HttpRequest, name: str) -> HttpResponse:
    board = find_board(request.user, name)
    form = BaselineForm([board], request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_on(form):
            return redirect(run_baseline(board, signed_in(request), **form.cleaned_data))
    context = {"board": board, "form": form}
    status = 400 if form.is_bound else 200
    return render(request, "submissions/baseline.html", context, status=status)


@login_required
@require_safe
def submission_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(Submission.objects.listed_for(request.user), 25).get_page(
        request.GET.get("page")
    )
    scores = headed_scores(each.run for each in page if each.run)
    sent = SuiteSubmission.objects.visible_to(request.user).filter(parts__in=[*page])
    wholes = {part: whole for part, *whole in sent.values_list("parts", "pk", "suite__name")}
    entries = [(each, scores.get(each.run_id or 0), wholes.get(each.pk)) for each in page]
    is_live = not all(each.last_job.is_done for each in page)
    context = {"page": page, "entries": entries, "is_live": is_live}
    return render(request, "submissions/list.html", context)


def address_of_retry(submission: Submission, viewer: Viewer) -> str:
    """One that went to a suite goes there again, so that its next version has every board."""
    whole = SuiteSubmission.objects.visible_to(viewer).filter(parts=submission).first()
    route, to = ("suite-submit", whole.suite) if whole else ("submit", submission.board)
    return reverse(route, args=[to.name], query={"again": submission.pk})


@login_required
@require_safe
def submission_page(request: HttpRequest, number: int) -> HttpResponse:
    submission = own_submission(request.user, number)
    if submission.is_done and "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    if submission.run:
        return redirect(submission.run)
    context = {
        "submission": submission,
        "status": job_status(submission, submission.log),
        "fixed": why_fixed(submission, request.user, "cancel"),
        "is_fixed": submission.publishes and is_too_late(submission.board, request.user),
        "retry": submission.is_done and address_of_retry(submission, request.user),
    }
    return render(request, "submissions/page.html", context)


@login_required
@require_POST
def cancel(request: HttpRequest, number: int) -> HttpResponse:
    submission = own_submission(request.user, number)
    cancel_submission(submission, signed_in(request))
    messages.success(request, "It is cancelled.")
    return redirect(submission)
