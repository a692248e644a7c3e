"""A hidden board's test pictures show nowhere, in whichever dataset or version they stand."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from sightbench import blobs
from sightbench.accounts.roles import Viewer, is_maintainer
from sightbench.datasets import indexes
from sightbench.datasets.galleries import Gallery
from sightbench.datasets.models import Dataset, Version, Withholding
from sightbench.datasets.selections import StoredSamples
from sightbench.scoring.samples import Role, Sample

Digests = tuple[str, ...]


def withhold(samples: Iterable[Sample]) -> None:
    _withhold_pixels(sample.pixels for sample in samples)


def _withhold_pixels(pixels: Iterable[str]) -> None:
    Withholding.objects.create(pictures=blobs.put("\n".join(sorted(set(pixels))).encode()))


def release(dataset: Dataset) -> None:
    """Stop withholding its pictures, but for those that also stand in another guarded dataset."""
    dataset.change(guarded_roles=[])
    guarded = (other for other in Dataset.objects.all() if other.guarded_roles)
    freed = _all_pixels(dataset).difference(*map(_all_pixels, guarded))
    for withholding in Withholding.objects.select_for_update():
        if (held := withheld_pixels((withholding.pictures,))) & freed:
            withholding.delete()
            if held - freed:
                _withhold_pixels(held - freed)


def _all_pixels(dataset: Dataset) -> set[str]:
    return {sample.pixels for version in dataset.versions.all() for sample in version.samples}


def guard_roles(dataset: Dataset, roles: Iterable[Role | None]) -> None:
    dataset.lock()
    dataset.change(guarded_roles=list(dict.fromkeys([*dataset.guarded_roles, *roles])))


def withhold_arrivals(version: Version) -> None:
    """Keep a new version's test images from showing before a hidden board has moved to them."""
    if roles := Dataset.objects.get(pk=version.dataset_id).guarded_roles:
        earlier = version.dataset.version(version.number - 1).samples
        known = {sample.pixels for sample in earlier if sample.role in roles}
        if arrivals := {s.pixels for s in version.samples if s.role in roles} - known:
            _withhold_pixels(arrivals)


def withholdings_for(viewer: Viewer) -> Digests:
    """Names what is kept from `viewer`, and serves as a key for caches."""
    if is_maintainer(viewer):
        return ()
    return tuple(Withholding.objects.order_by("pk").values_list("pictures", flat=True))


@lru_cache(maxsize=2)
def withheld_pixels(withholdings: Digests) -> frozenset[str]:
    return frozenset(line for each in withholdings for line in blobs.read(each).decode().split())


def visible_samples(version: Version, viewer: Viewer) -> Sequence[Sample]:
    return visible_gallery(version, viewer).samples


def visible_gallery(version: Version, viewer: Viewer) -> Gallery:
    return _visible(version.manifest, version.index, withholdings_for(viewer))


@lru_cache(maxsize=4)
def _visible(manifest: str, index: str, withholdings: Digests) -> Gallery:
    stored = indexes.load(index) if index else None
    return Gallery(StoredSamples(manifest), stored, withheld_pixels(withholdings))
