"""What the pages and the API share: finding a version, and laying out a gallery."""

from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from sightbench.accounts.roles import Viewer
from sightbench.datasets.galleries import Filter, Gallery, Groups
from sightbench.datasets.indexes import NO_ROLE
from sightbench.datasets.models import Dataset, Version
from sightbench.datasets.secrecy import visible_gallery
from sightbench.scoring.samples import Sample

_PAGE_SIZE = 64
_MOST_CHOICES = 300  # A filter with more values is typed, not chosen.


class Facet(NamedTuple):
    """One control of a gallery's filter."""

    title: str
    parameter: str
    chosen: str
    choices: list[tuple[str, int]]


def find_dataset(viewer: Viewer, name: str) -> Dataset:
    return get_object_or_404(Dataset.objects.visible_to(viewer), name=name)


def find_version(viewer: Viewer, name: str, number: int | str | None = None) -> Version:
    dataset = find_dataset(viewer, name)
    if number is None or number == "":
        return dataset.latest
    try:
        return dataset.versions.get(number=number)
    except (Version.DoesNotExist, ValueError):
        raise Http404 from None


def find_picture(viewer: Viewer, name: str, number: int, pixels: str) -> Sample:
    gallery = visible_gallery(find_version(viewer, name, number), viewer)
    if sample := gallery.with_pixels(pixels):
        return sample
    raise Http404


def find_sample(gallery: Gallery, request: HttpRequest) -> Sample:
    if sample := gallery.by_path.get(request.GET.get("path", "")):
        return sample
    raise Http404


def gallery_context(gallery: Gallery, request: HttpRequest) -> dict[str, Any]:
    wanted = Filter.from_query(request.GET)
    facets = [_facet("Class", "class", wanted.label, gallery.classes)]
    if wanted.role or set(gallery.roles) - {NO_ROLE}:
        facets.append(_facet("Role", "role", wanted.role, gallery.roles))
    facets += [
        _facet(name, f"attribute[{name}]", wanted.attributes.get(name, ""), groups)
        for name, groups in gallery.attributes.items()
        if len(groups) > 1 or name in wanted.attributes or _is_partial(groups, gallery)
    ]
    page = Paginator(gallery.select(wanted), _PAGE_SIZE).get_page(request.GET.get("page"))
    return {"gallery": gallery, "filter": wanted, "facets": facets, "page": page}


def _is_partial(groups: Groups, gallery: Gallery) -> bool:
    return sum(map(len, groups.values())) < len(gallery.samples)


def _facet(title: str, parameter: str, chosen: str, groups: Groups) -> Facet:
    if len(groups) > _MOST_CHOICES:
        return Facet(title, parameter, chosen, [])
    counts = {value: len(members) for value, members in groups.items()}
    if chosen:
        counts.setdefault(chosen, 0)
    return Facet(title, parameter, chosen, list(counts.items()))
