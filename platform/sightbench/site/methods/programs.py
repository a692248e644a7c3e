"""The program of a stored method version, held to its pins."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sightbench.core.errors import Refusal
from sightbench.core.methods.built_in_programs import built_in_program
from sightbench.core.methods.conversions import with_conversion
from sightbench.core.methods.environments import is_installed
from sightbench.core.methods.local_methods import LocalMethod
from sightbench.core.methods.model_names import is_on_hub
from sightbench.core.methods.pins import Pins
from sightbench.core.methods.presets import presets
from sightbench.core.methods.programs import unpacked_program
from sightbench.core.methods.stored_names import Stored, chosen, names_in
from sightbench.core.methods.weights import are_fetched
from sightbench.site.methods.models import Kind, Method, MethodVersion
from sightbench.site.methods.package_pins import pin_packages
from sightbench.site.methods.weight_pins import commits_for, hold_to_pins
from sightbench.site.storage import blobs
from sightbench_judge.program import Program


@contextmanager
def prepared_program(
    version: MethodVersion, params: Mapping[str, object], device: str = "cpu"
) -> Iterator[Program]:
    if version.kind == Kind.BUILT_IN:
        preset = presets().get(version.method.name)
        if preset is None or preset.version != version.number:
            raise Refusal(f"This release of Sightbench does not hold {version}.")
        with with_conversion(built_in_program(version.method.name, params), device) as program:
            yield program
        return
    if version.kind == Kind.PREDICTIONS:
        raise Refusal(f"{version} is a file of predictions, so it has no code to run.")
    archive = blobs.local_path(version.file)
    trusted = version.method.origin == Method.Origin.LOCAL
    pins = Pins(commits_for(version), version.weight_hashes, version.package_versions)
    with unpacked_program(
        archive, version.manifest, params, pins, trusted=trusted, device=device
    ) as program:
        hold_to_pins(version, pins.commits, program.pins)
        pin_packages(version, program.pins)
        yield program


@contextmanager
def stored_method(
    named: str, params: Mapping[str, object], device: str
) -> Iterator[LocalMethod | None]:
    """For the machine's owner, who sees every team's. None if there is none of that name."""
    if not (found := chosen(named, stored_as(named))):
        yield None
        return
    version = MethodVersion.objects.get(method=found[0], number=found[1])
    with prepared_program(version, params, device) as program:
        name, manifest = version.method.name, version.manifest
        yield LocalMethod(name, program, manifest.tasks, version.code_hash, manifest)


def stored_as(named: str) -> list[Stored]:
    """Every team's methods that may go by this name."""
    methods = Method.objects.exclude(origin=Method.Origin.BUILT_IN).filter(name__in=names_in(named))
    return [
        Stored(each.pk, each.team.name if each.team else None, each.name, numbers)
        for each in methods
        if (numbers := list(each.versions.values_list("number", flat=True)))
    ]


def is_fetched(version: MethodVersion, device: str) -> bool:
    """Whether this machine has its requirements and weights already."""
    manifest = version.manifest
    if is_on_hub(manifest.model):  # Its conversion may take as long as an install.
        return False
    has_packages = is_installed(manifest.requirements, version.package_versions, device)
    return has_packages and are_fetched(manifest.weights, version.weight_commits)
