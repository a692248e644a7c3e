"""Checks a baseline's parameters against its annotations, so that a slip gets a clear message."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, TypeVar, cast, get_args, get_origin

import msgspec

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., None])

Count = Annotated[int, msgspec.Meta(ge=1, le=100_000)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=1e9)]
Share = Annotated[float, msgspec.Meta(gt=0, le=1)]
Scale = Annotated[float, msgspec.Meta(gt=0, le=8)]
Side = Annotated[int, msgspec.Meta(ge=1, le=4096)]
SideOrZero = Annotated[int, msgspec.Meta(ge=0, le=4096)]


def choose(kind: str, name: str, table: Mapping[str, T]) -> T:
    require(kind, name, table)
    return table[name]


def checked(init: F) -> F:
    """For an `__init__` whose arguments come from a user, as keywords."""

    @wraps(init)
    def check_first(self: object, **params: object) -> None:
        init(self, **_converted(init, params))

    return cast(F, check_first)


def part(kind: str, name: str, paths: Mapping[str, str], params: Mapping[str, object]) -> Any:
    """The descriptor or classifier of that name, built from those of `params` that it takes."""
    make = resolve_name(choose(kind, name, paths))
    takes = inspect.signature(make).parameters
    return make(**{key: value for key, value in params.items() if key in takes})


def _converted(init: Callable[..., None], params: Mapping[str, object]) -> dict[str, object]:
    _, *slots = inspect.signature(init).parameters.values()
    types = {slot.name: slot.annotation for slot in slots if slot.kind != slot.VAR_KEYWORD}
    converted = dict(params)
    for name, value in params.items():
        if name not in types and len(types) < len(slots):
            continue  # For a part, which checks it.
        wanted = choose("parameter", name, types)
        if get_origin(wanted) is Literal:
            require(name, value, get_args(wanted))
        try:
            converted[name] = msgspec.convert(value, wanted, strict=False)
        except msgspec.ValidationError as error:
            raise ValueError(f"{name} cannot be {value!r}. {error}.") from None
    return converted


def require(kind: str, name: object, known: Collection[str]) -> None:
    if name not in known:
        hint = f"Choose from: {', '.join(sorted(known))}." if known else "This method takes none."
        raise ValueError(f"There is no {kind} named {name!r}. {hint}")
