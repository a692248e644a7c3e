from collections.abc import Mapping
from typing import IO, Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes, permission_classes
from rest_framework.parsers import BaseParser
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from sightbench.site.api.shapes.rows import shape
from sightbench.site.api.tryouts import NO_ANSWER, Answer, ChosenMethod, Shown, shown
from sightbench.site.tryouts import photos, viewings
from sightbench.site.tryouts.models import Viewing
from sightbench.site.web.forms import validated
from sightbench.site.web.guards import signed_in
from sightbench.site.web.lookups import find_edition


class Viewed(Shown):
    """`width` and `height` are those of the board's usual image, and the best for a frame."""

    frames: str
    width: int
    height: int


class _FrameParser(BaseParser):
    """A form's file could be spooled to disk."""

    media_type = "image/*"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, bytes]:
        return {"frame": stream.read(viewings.FRAME_BYTES + 1)}


@extend_schema(
    request=ChosenMethod, responses=shape(Viewed, 201) | shape(Viewed, 202), tags=["tryouts"]
)
@api_view(["POST"])
@permission_classes([IsAuthenticated])
def start(request: Request, name: str) -> Response:
    """Warm a published method up for a camera's frames. This ends your earlier live view.

    After a 202, ask at `url` until `state` is `done`. Then post frames to `frames`.
    """
    edition, given = find_edition(request.user, name), validated(ChosenMethod, request.data)
    run = photos.chosen_run(edition, given.get("run"), given["method"])
    started = viewings.start_viewing(signed_in(request), run)
    photos.wait_for(started, given["wait_s"])
    return Response(_viewed(request, started), 201 if started.is_done else 202)


@extend_schema(methods=["GET"], responses=shape(Viewed), tags=["tryouts"])
@extend_schema(methods=["DELETE"], responses={204: None}, tags=["tryouts"])
@api_view(["GET", "DELETE"])
@permission_classes([IsAuthenticated])
def viewing(request: Request, number: int) -> Response:
    """Your live view, or its end."""
    own = _own(request, number)
    if request.method == "GET":
        return Response(_viewed(request, own))
    viewings.end_viewings(Viewing.objects.filter(pk=own.pk))
    return Response(status=204)


@extend_schema(
    request={"image/jpeg": OpenApiTypes.BINARY}, responses=shape(Answer), tags=["tryouts"]
)
@api_view(["POST"])
@parser_classes([_FrameParser])
@permission_classes([IsAuthenticated])
def frame(request: Request, number: int) -> Response:
    """The answer for one frame, which is the request's body and is not stored.

    After a 429 or a 503, wait as `Retry-After` says. After a 410, start again. A 422 says how the
    method failed.
    """
    answer = viewings.answer_frame(_own(request, number), request.data.get("frame", b""))
    return Response(NO_ANSWER | answer)


def _own(request: Request, number: int) -> Viewing:
    every = Viewing.objects.select_related("author", "run__edition__board__dataset")
    return get_object_or_404(every.defer("run__log"), pk=number, author=signed_in(request))


def _viewed(request: Request, own: Viewing) -> dict[str, Any]:
    width, height = viewings.usual_size(own.run.edition)
    return {
        **shown(own, reverse("api-viewing", [own.pk], request=request)),
        "frames": reverse("api-frames", [own.pk], request=request),
        "width": width,
        "height": height,
    }
