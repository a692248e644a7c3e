"""Given values in their declared types, for callers that have no form to check them."""

import re
from typing import TypeVar

import msgspec
from msgspec import inspect

from sightbench.core.errors import Refusal
from sightbench.core.options import options_of

T = TypeVar("T")
HOW_TO_WRITE_A_TIME = "Write a time with its seconds, as in 2030-03-01T23:59:00Z."


def converted(values: object, shape: type[T], subject: str, *, strict: bool = True) -> T:
    try:
        return msgspec.convert(values, shape, strict=strict)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        at = f" - at `{place}" if place else ""
        raise Refusal(f"Bad {subject}: {cause}{at}. {_advice(shape, place)}".rstrip()) from None


def _advice(shape: type, place: str) -> str:
    """`place` is a field's path, such as phases[0].entry."""
    name, _, rest = place.partition(".")
    kinds = {option.name: option.type for option in options_of(shape)}
    match kinds.get(re.split(r"\W", name)[0]):
        case inspect.ListType(item_type=inspect.StructType(cls=item)):
            return _advice(item, rest)
        case inspect.LiteralType(values=values):
            return f"Choose from: {', '.join(map(str, values))}."
        case inspect.DateTimeType():
            return HOW_TO_WRITE_A_TIME
    return ""
