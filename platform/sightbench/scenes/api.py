from functools import partial

from rest_framework.request import Request
from rest_framework.response import Response

from sightbench.leaderboards.analysis import Examined
from sightbench.leaderboards.api.shapes import page_shape, paged, reading, shape
from sightbench.leaderboards.lookup import find_edition, require_details
from sightbench.leaderboards.parameters import OfEdition, Paged
from sightbench.scenes import gallery, point_counts
from sightbench.scenes.objects import ObjectClass
from sightbench.scenes.reviews import SCENE_TASKS, review_of, scene_run
from sightbench.scenes.study import Study, study_of


@reading(Paged, page_shape(gallery.Scene))
def scenes(request: Request, number: int) -> Response:
    """Test images with the answer set against the truth, those with most errors first."""
    run = scene_run(request.user, number, *SCENE_TASKS)
    return paged(request, review_of(run).worst_first, partial(gallery.scenes, Examined.of(run)))


@reading(Paged, page_shape(ObjectClass))
def objects(request: Request, number: int) -> Response:
    """For `detect`: each class's hit rate and its row of the confusion matrix, at IoU 0.5."""
    return paged(request, review_of(scene_run(request.user, number, "detect")).objects)


@reading(Paged, page_shape(point_counts.PointsOfClass, bin_edges=list[int]))
def points(request: Request, number: int) -> Response:
    """For `keypoints`: each class's histogram of points per image."""
    classes = review_of(scene_run(request.user, number, "keypoints")).points
    return paged(request, classes, bin_edges=point_counts.BIN_EDGES)


@reading(Paged, page_shape(point_counts.RepeatedView))
def repeatability(request: Request, number: int) -> Response:
    """For `keypoints`: each view that has a homography, against its scene's first."""
    return paged(request, review_of(scene_run(request.user, number, "keypoints")).views)


@reading(OfEdition, shape(Study))
def keypoint_study(request: Request, name: str) -> Response:
    """For `keypoints`: the detectors' points, times per point and overlaps."""
    edition = find_edition(request.user, name, OfEdition.read(request.query_params).get("edition"))
    require_details(edition, request.user)
    return Response(study_of(edition))
