from functools import partial
from typing import Any

from rest_framework.request import Request
from rest_framework.response import Response

from sightbench.core.tasks.detect.pairs import ObjectClass
from sightbench.core.tasks.keypoints import counts
from sightbench.site.api.shapes.rows import page_shape, paged, reading, shape
from sightbench.site.leaderboards.analysis import Examined
from sightbench.site.leaderboards.keypoint_study import Study, study_of
from sightbench.site.leaderboards.reviews import review_of
from sightbench.site.leaderboards.scenes import Scene, scenes
from sightbench.site.web.lookups import asked_edition, chosen_objects, require_details, scene_run
from sightbench.site.web.parameters import ChoosingObjects, OfEdition, Paged, PagingObjects


@reading(PagingObjects, page_shape(Scene))
def judged_scenes(request: Request, number: int) -> Response:
    """Test images with the answer set against the truth, those with most errors first.

    For `detect`, the parameters choose a cell of the confusion matrix, whose boxes alone are given.
    """
    if cell := chosen_objects(request.user, number, ChoosingObjects.read(request.query_params)):
        return paged(request, cell.places, cell.scenes)
    run = scene_run(request.user, number)
    return paged(request, review_of(run).worst_first, partial(scenes, Examined.of(run)))


@reading(Paged, page_shape(ObjectClass))
def objects(request: Request, number: int) -> Response:
    """For `detect`: each class's hit rate and its row of the confusion matrix, at IoU 0.5."""
    return paged(request, _report(request, number, "objects"))


@reading(Paged, page_shape(counts.PointsOfClass, bin_edges=list[int]))
def points(request: Request, number: int) -> Response:
    """For `keypoints`: each class's histogram of points per image."""
    return paged(request, _report(request, number, "points"), bin_edges=counts.BIN_EDGES)


@reading(Paged, page_shape(counts.RepeatedView))
def repeatability(request: Request, number: int) -> Response:
    """For `keypoints`: each view that has a homography, against its scene's first."""
    return paged(request, _report(request, number, "views"))


@reading(OfEdition, shape(Study))
def keypoint_study(request: Request, name: str) -> Response:
    """For `keypoints`: the detectors' points, times per point and overlaps."""
    edition = asked_edition(request, name)
    require_details(edition, request.user)
    return Response(study_of(edition))


def _report(request: Request, number: int, name: str) -> list[Any]:
    return review_of(scene_run(request.user, number, name)).reports[name]
