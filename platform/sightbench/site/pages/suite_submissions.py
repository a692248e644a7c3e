from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from sightbench.site.pages.forms.submissions import BaselineForm
from sightbench.site.pages.grids import lines_of
from sightbench.site.pages.submissions import upload_page
from sightbench.site.pages.tables import headed_scores
from sightbench.site.runs.ownership import DONE, why_fixed
from sightbench.site.runs.status import job_status, run_status
from sightbench.site.suites import submissions
from sightbench.site.suites.models import Suite
from sightbench.site.suites.rows import table_of_jobs
from sightbench.site.web.forms import cleaned, refusal_as_message
from sightbench.site.web.guards import signed_in, suite_managers_only
from sightbench.site.web.lookups import find_suite, own_suite_submission
from sightbench.site.web.uploads import refuse_large_body


@csrf_exempt  # As a board's.
@login_required
def submit_page(request: HttpRequest, name: str) -> HttpResponse:
    refuse_large_body(request)
    author, suite = signed_in(request), find_suite(request.user, name)
    context = {
        "suite": suite,
        "obstacle": submissions.obstacle(author, suite),
        "quota": submissions.least_quota(author.team, suite),
        "tasks": list(dict.fromkeys(board.task for board in suite.boards)),
        "manages": Suite.objects.managed_by(author).contains(suite),
    }
    return upload_page(request, suite, "suites/submit.html", context)


@suite_managers_only
@require_POST
def start_baselines(request: HttpRequest, name: str) -> HttpResponse:
    suite = find_suite(request.user, name)
    with refusal_as_message(request):
        values = cleaned(BaselineForm(suite.boards, request.POST))
        runs = submissions.run_baselines(suite, signed_in(request), **values)
        messages.success(request, f"{runs[0]} is queued on all {len(runs)} boards.")
        return redirect(suite)
    return redirect("suite-submit", name)


@login_required
@require_safe
def submission_page(request: HttpRequest, number: int) -> HttpResponse:
    whole, viewer = own_suite_submission(request.user, number), signed_in(request)
    parts = submissions.parts_of(whole)
    runs = [part.run for part in parts if part.run]
    scores = headed_scores(runs)
    statuses = [run_status(p.run, viewer) if p.run else job_status(p, p.log) for p in parts]
    is_done = all(part.last_job.is_done for part in parts)
    is_free = not submissions.fixed_parts(parts, viewer)
    is_free = is_free and not any(why_fixed(part, viewer, "publish") for part in parts)
    may_choose = is_free and all(part.is_done for part in parts)
    context = {
        "whole": whole,
        "suite": whole.suite,
        "first": parts[0],
        "parts": [(p, s, scores.get(p.run_id or 0)) for p, s in zip(parts, statuses, strict=True)],
        "is_done": is_done,
        "may_cancel": not is_done and is_free,
        "may_publish": may_choose and any(not run.published for run in runs),
        "may_withdraw": may_choose and any(run.published for run in runs),
        "is_open": not any(part.board.phase.is_closed for part in parts),
        "has_failed": len(scores) < len(parts),
    }
    if is_done and scores:
        table = table_of_jobs(whole.suite, [[part.run or part for part in parts]])
        context |= {"grid": table, "lines": lines_of(table)}
    return render(request, "suites/submission.html", context)


@login_required
@require_POST
def change(request: HttpRequest, number: int, action: str) -> HttpResponse:
    whole = own_suite_submission(request.user, number)
    with refusal_as_message(request):
        submissions.change_all(whole, signed_in(request), action)
        messages.success(request, f"It is {DONE[action]} on all of its boards.")
    return redirect(whole)
