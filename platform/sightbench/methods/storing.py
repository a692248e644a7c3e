"""Adds versions to methods. The same content under the same name is the same version."""

from pathlib import Path

import msgspec
from django.db import transaction

from sightbench import blobs
from sightbench.accounts.models import User
from sightbench.methods.archives import Package
from sightbench.methods.manifests import checked_method_name
from sightbench.methods.models import Method, MethodVersion
from sightbench.methods.weights import parse_weights_name


def code_version(package: Package) -> MethodVersion:
    """Stores the code, and returns a version that is not saved yet, for `add_version`."""
    for name in package.manifest.weights:
        parse_weights_name(name)
    archive = blobs.put_file(package.archive)
    values = msgspec.to_builtins(package.manifest)
    return MethodVersion(code_hash=archive, archive=archive, manifest_values=values)


def predictions_version(file: Path) -> MethodVersion:
    digest = blobs.put_file(file)
    return MethodVersion(code_hash=digest, predictions=digest)


@transaction.atomic
def add_version(name: str, version: MethodVersion, author: User | None) -> MethodVersion:
    """Without an author, the method is the machine's owner's."""
    method, _ = Method.objects.select_for_update().get_or_create(
        name=checked_method_name(name),
        origin=Method.Origin.UPLOAD if author else Method.Origin.LOCAL,
        team=author and author.team,
    )
    if existing := method.versions.filter(code_hash=version.code_hash).first():
        return existing
    version.method, version.number, version.author = method, method.versions.count() + 1, author
    version.save()
    return version
