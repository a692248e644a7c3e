"""A method that a site holds goes by NAME or TEAM/NAME, and perhaps @VERSION."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sightbench.core.errors import Refusal
from sightbench.core.figures import series
from sightbench.core.methods.model_names import is_on_hub
from sightbench.core.methods.presets import presets


class Stored(NamedTuple):
    method: int  # Its number.
    team: str | None
    name: str
    versions: Sequence[int]


def is_here(named: str) -> bool:
    """A built-in, a file and a model on the hub come first."""
    return named in presets() or is_on_hub(Path(named)) or os.path.exists(named)  # noqa: PTH110


def names_in(named: str) -> list[str]:
    """Those that its method could have. Names and teams may hold a slash themselves."""
    parts = _without_version(named)[0].split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))]


def chosen(named: str, stored: Iterable[Stored]) -> tuple[int, int] | None:
    """The numbers of its method and version, by default the newest. None if it names no method."""
    name, version = _without_version(named)
    if not (found := _called(name, stored)):
        return None
    newest = max(found.versions)
    if version is not None and version not in found.versions:
        raise Refusal(f"{name} has no version {version} that you can see. Its newest is {newest}.")
    return found.method, version or newest


def whole_method(name: str, stored: Iterable[Stored], site: object) -> int:
    """Its number, for a change that reaches all of its versions."""
    if found := _called(name, stored):
        return found.method
    if _without_version(name)[1] is not None:
        raise Refusal(f"{name} is one version, and this changes all of them. Leave out the @.")
    raise Refusal(f"{site} has no uploaded method named {name!r} that you can see.")


def _called(name: str, stored: Iterable[Stored]) -> Stored | None:
    found = [each for each in stored if name in (each.name, _in_full(each))]
    found = [each for each in found if _in_full(each) == name] or found
    if len(found) > 1:
        choices = series(sorted(map(_in_full, found)))
        raise Refusal(f"Several teams have a method named {name!r}. They are {choices}.")
    return found[0] if found else None


def _in_full(stored: Stored) -> str:
    return f"{stored.team}/{stored.name}" if stored.team else stored.name


def _without_version(named: str) -> tuple[str, int | None]:
    found = re.fullmatch(r"(.+)@([0-9]{1,9})", named)
    return (found[1], int(found[2])) if found else (named, None)
