from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from sightbench.site.accounts.copiers import Copier
from sightbench.site.leaderboards.analysis import Examined
from sightbench.site.leaderboards.keypoint_study import MOST_DETECTORS, MOST_IMAGES, study_of
from sightbench.site.leaderboards.reviews import review_of
from sightbench.site.leaderboards.scenes import scenes
from sightbench.site.web.lookups import asked_edition, chosen_objects, require_details, scene_run
from sightbench.site.web.parameters import ChoosingObjects

_COPIED = 48  # A static site holds just the first page, since these pictures are large.


@require_safe
def run_scenes(request: HttpRequest, number: int) -> HttpResponse:
    run = scene_run(request.user, number)
    given = ChoosingObjects.read(request.GET)
    cell = chosen_objects(request.user, number, given)
    places = cell.places if cell else review_of(run).worst_first
    size = _COPIED if isinstance(request.user, Copier) else 12
    page = Paginator(places, size).get_page(request.GET.get("page"))
    context = {"run": run, "board": run.edition.board, "page": page, "cell": cell, "given": given}
    context["scenes"] = cell.scenes(page) if cell else scenes(Examined.of(run), page)
    return render(request, "scenes/run.html", context)


@require_safe
def keypoint_study(request: HttpRequest, name: str) -> HttpResponse:
    edition = asked_edition(request, name)
    require_details(edition, request.user)
    study = study_of(edition)
    compared = study["detectors"][:MOST_DETECTORS]
    context = {
        "board": edition.board,
        "study": study,
        "times": [
            (each, [each["descriptors"].get(name) for name in study["descriptors"]])
            for each in study["detectors"]
            if each["descriptors"]
        ],
        "compared": compared,
        "overlaps": [
            (each["within_px"], list(zip(compared, each["shares"], strict=True)))
            for each in study["overlaps"]
        ],
        "most_images": MOST_IMAGES,
    }
    return render(request, "scenes/study.html", context)
