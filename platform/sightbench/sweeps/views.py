from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from sightbench.accounts.roles import Viewer, signed_in
from sightbench.boards.views import find_board
from sightbench.errors import Refusal
from sightbench.leaderboards.api.files import svg_response
from sightbench.sweeps.forms import SweepForm
from sightbench.sweeps.models import Sweep
from sightbench.sweeps.starting import cancel_sweep, obstacle, queue_sweep, sweepable
from sightbench.sweeps.tables import results_of


def visible_sweep(viewer: Viewer, number: int) -> Sweep:
    return get_object_or_404(Sweep.objects.visible_to(viewer), pk=number)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def board_sweeps(request: HttpRequest, name: str) -> HttpResponse:
    author, board = signed_in(request), find_board(request.user, name)
    edition, is_sent = board.edition, request.method == "POST"
    methods = sweepable(edition, author)
    form = SweepForm(request.POST if is_sent else None, methods, board.settings)
    if form.is_valid():
        try:
            return redirect(queue_sweep(edition, author, **form.cleaned_data))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    sweeps = Sweep.objects.visible_to(author).filter(edition__board=board)
    context = {
        "board": board,
        "form": form,
        "has_methods": bool(methods),
        "obstacle": obstacle(edition, author),
        "page": Paginator(sweeps, 20).get_page(request.GET.get("page")),
    }
    return render(request, "sweeps/board.html", context, status=400 if is_sent else 200)


@login_required
@require_safe
def sweep_page(request: HttpRequest, number: int) -> HttpResponse:
    sweep = visible_sweep(request.user, number)
    context = {
        "sweep": sweep,
        "board": sweep.edition.board,
        "unfinished": sweep.unfinished_runs.count(),  # First, or a last result could be missed.
        "results": results_of(sweep, request.user),
    }
    return render(request, "sweeps/page.html", context)


@login_required
@require_safe
def sweep_plot(request: HttpRequest, number: int) -> HttpResponse:
    return plot_response(request.user, number)


def plot_response(viewer: Viewer, number: int) -> HttpResponse:
    from sightbench.sweeps.plots import plot  # Matplotlib is slow to import.

    results = results_of(visible_sweep(viewer, number), viewer)
    return svg_response(plot(results))


@login_required
@require_POST
def cancel(request: HttpRequest, number: int) -> HttpResponse:
    sweep = visible_sweep(request.user, number)
    cancel_sweep(sweep)
    return redirect(sweep)
