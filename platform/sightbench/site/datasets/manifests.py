"""A version's samples are one JSON blob, so a version is whole or absent, and named by content."""

from collections.abc import Iterable
from functools import lru_cache

import msgspec

from sightbench.core.natural_order import natural
from sightbench.core.samples import Sample
from sightbench.site.storage import blobs


def ordered(samples: Iterable[Sample]) -> list[Sample]:
    return sorted(samples, key=lambda each: natural(each.path))


def store(samples: Iterable[Sample], in_order: bool = False) -> str:
    """Sorting is the dearest part. Samples that are taken from a manifest are `in_order`."""
    listed = list(samples) if in_order else ordered(samples)
    return blobs.put(msgspec.json.encode(listed, order="deterministic"))


@lru_cache(maxsize=4)
def load(digest: str) -> tuple[Sample, ...]:
    return msgspec.json.decode(blobs.read(digest), type=tuple[Sample, ...])
