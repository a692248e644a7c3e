from typing import Any

from django.contrib.auth.models import AnonymousUser

from sightbench.site.accounts.roles import Viewer
from sightbench.site.datasets.galleries import Gallery, Groups
from sightbench.site.datasets.models import Version
from sightbench.site.datasets.organisers import manages
from sightbench.site.datasets.secrecy import visible_gallery, visible_samples


def summarise(version: Version, viewer: Viewer) -> dict[str, Any]:
    """A version as commands and the API report it."""
    gallery = visible_gallery(version, viewer)
    return {
        "name": version.dataset.name,
        "version": version.number,
        "images": version.image_count,
        "withheld": count_withheld(version),
        "objects": gallery.box_count,
        "classes": list(gallery.classes),
        "attributes": attribute_counts(gallery),
        "skipped": version.skipped if manages(viewer, version) else [],
    }


def attribute_counts(gallery: Gallery) -> dict[str, dict[str, int]]:
    return {name: counts(groups) for name, groups in gallery.attributes.items()}


def counts(groups: Groups) -> dict[str, int]:
    return {value: len(samples) for value, samples in groups.items()}


def count_withheld(version: Version) -> int:
    return version.image_count - len(visible_samples(version, AnonymousUser()))
