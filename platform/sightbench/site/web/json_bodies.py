"""The API reads only JSON that the rest of the site can hold, and can write any text."""

from collections.abc import Mapping
from itertools import chain
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser
from rest_framework.renderers import JSONRenderer

DEPTH = 32
_TOO_DEEP = f"The JSON is nested more than {DEPTH} deep."


class Parser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            _check(parsed := super().parse(stream, media_type, parser_context), DEPTH)
        except RecursionError:
            raise ParseError(_TOO_DEEP) from None
        except UnicodeEncodeError as error:
            half = ascii(error.object[error.start])
            raise ParseError(f"The JSON holds {half}, which is half of a character.") from None
        if not isinstance(parsed, dict):
            raise ParseError('The JSON must be an object, such as {"name": "value"}.')
        return parsed


class Renderer(JSONRenderer):
    def render(self, data: Any, *arguments: Any, **options: Any) -> bytes:
        try:
            return bytes(super().render(data, *arguments, **options))
        except UnicodeEncodeError:  # A method's answer may hold a lone surrogate.
            return bytes(_EscapingRenderer().render(data, *arguments, **options))


class _EscapingRenderer(JSONRenderer):
    ensure_ascii = True


def _check(value: object, levels: int) -> None:
    if isinstance(value, str):
        value.encode()
    elif isinstance(value, dict | list):
        if not levels:
            raise ParseError(_TOO_DEEP)
        for each in chain(value, value.values()) if isinstance(value, dict) else value:
            _check(each, levels - 1)
