from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from sightbench.site.boards.secrecy import shows_details
from sightbench.site.pages.submissions import address_of_retry
from sightbench.site.runs.finals import is_final, is_final_entry
from sightbench.site.runs.ownership import ACTIONS, DONE, is_too_late, may_manage, why_fixed
from sightbench.site.runs.status import run_status
from sightbench.site.web.lookups import visible_run


@require_safe
def run_page(request: HttpRequest, number: int) -> HttpResponse:
    run = visible_run(request.user, number)
    if run.is_done and "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    status, is_owner = run_status(run, request.user), may_manage(run, request.user)
    action = "cancel" if not run.is_done else "withdraw" if run.published else "publish"
    is_scored = run.scores.exists()
    failed = is_owner and run.is_done and not is_scored and getattr(run, "submission", None)
    context = {
        "run": run,
        "board": run.edition.board,
        "is_scored": is_scored,
        "retry": failed and address_of_retry(failed, request.user),
        "status": status,
        "is_free": is_owner and run.team and status.fault in ("platform", "maintainer"),
        "shows_details": shows_details(run.edition, request.user),
        "may_manage": is_owner,
        "is_too_late": is_too_late(run.edition.board, request.user),
        "fixed": is_owner and why_fixed(run, request.user, action),
        "is_final": is_final(run.edition.board),
        "is_entry": is_final_entry(run),
        "copy": run.on_every_edition()[-1],
    }
    return render(request, "runs/page.html", context)


@login_required
@require_POST
def change_run(request: HttpRequest, number: int, action: str) -> HttpResponse:
    run = visible_run(request.user, number)
    is_for_good = is_too_late(run.edition.board, request.user) and may_manage(run, request.user)
    is_for_good = is_for_good and not why_fixed(run, request.user, action)
    if action == "withdraw" and is_for_good and run.published and "confirm" not in request.POST:
        context = {"run": run, "board": run.edition.board, "is_entry": is_final_entry(run)}
        return render(request, "runs/withdraw.html", context)
    ACTIONS[action](run, request.user)
    messages.success(request, f"It is {DONE[action]}.")
    return redirect(run)
