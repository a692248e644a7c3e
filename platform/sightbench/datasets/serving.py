"""Pictures as the site serves them: made from pixels alone, so never with EXIF."""

from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response, patch_cache_control

from sightbench.datasets.pictures import as_jpeg, load_reduced
from sightbench.errors import look_up
from sightbench.scoring.samples import Sample

LONGEST_SIDES = {"small": 256, "large": 1600}


def picture_response(request: HttpRequest, sample: Sample) -> HttpResponse:
    """The caller has checked that the viewer may see `sample`."""
    side = look_up("size", request.GET.get("size", "small"), LONGEST_SIDES)
    etag = '"{}"'.format("-".join(map(str, (sample.pixels, side, *(sample.crop or ())))))
    response = get_conditional_response(request, etag) or HttpResponse(
        as_jpeg(load_reduced(sample, side), side), content_type="image/jpeg"
    )
    response["ETag"] = etag
    # A board's addresses go by position, and a new board may take a deleted one's name.
    patch_cache_control(response, private=True, max_age=3600 * (sample.pixels in request.path))
    return response
