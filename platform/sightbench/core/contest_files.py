"""The files that an organiser writes: `contest.toml`, and a roster from a spreadsheet."""

import re
import tomllib
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from sightbench.core.errors import Refusal
from sightbench.core.formats import workbooks
from sightbench.core.formats.tables import Table, plain
from sightbench.core.options.contests import Definition
from sightbench.core.options.conversion import HOW_TO_WRITE_A_TIME, converted
from sightbench.core.sources import File, Source

MOST_BYTES = 4 * 2**20
_MOST_PEOPLE, _LONGEST = 10_000, 254
_WITHOUT_SECONDS = re.compile(r"_at *= *[\d-]{10}[T ]\d\d?:\d\d(?!:)")  # As commands take a time.
_COLUMNS = {
    "email": "email emailaddress mail",
    "username": "username user login loginid account",
    "name": "name fullname student studentname firstname givenname lastname surname familyname",
}
_MEANINGS = {name: meaning for meaning, names in _COLUMNS.items() for name in names.split()}


class Person(NamedTuple):
    key: str  # An email address or a username, in lower case.
    name: str


def definition_of(values: Any) -> Definition:
    definition = converted(values, Definition, "contest")
    if "\0" in "".join(_texts(msgspec.to_builtins(definition))):
        raise Refusal("A contest's texts cannot hold a NUL character.")
    return definition


def read_definition(file: Path, name: str) -> Definition:
    text = _source(file, name).text(name)
    try:
        return definition_of(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = f" {HOW_TO_WRITE_A_TIME}" if _WITHOUT_SECONDS.search(text) else ""
        raise Refusal(f"{name} is not valid TOML: {error}.{advice}") from None


def as_toml(definition: Definition) -> str:
    import tomli_w

    values = msgspec.to_builtins(definition, builtin_types=[datetime])
    values["phases"] = [_given(each) for each in values["phases"]]
    return tomli_w.dumps(_given(values), multiline_strings=True)


def read_roster(file: Path, name: str) -> list[Person]:
    """Each row's person goes by their email address, or else by their username."""
    people: dict[str, Person] = {}
    tables = workbooks.texts(_source(file, name), name)
    for path, text in list(tables.items())[:1]:
        advice = "with `email` or `username` above those who may enter."
        table = Table(path, text, _key_or_name, "key", advice)
        meanings = [_MEANINGS.get(plain(heading)) for heading in table.headings]
        for line, cells in table.rows():
            email, username, names = (
                [cell for cell, each in zip(cells, meanings, strict=True) if cell and each == kind]
                for kind in _COLUMNS
            )
            key = next(iter(email + username), "").lower()
            if not key or len(key) > _LONGEST or " " in key or "\0" in key:
                raise Refusal(f"{path}, line {line}, has no email address or username.")
            people[key] = Person(key, " ".join(names).replace("\0", "")[:_LONGEST])
    if not 1 <= len(people) <= _MOST_PEOPLE:
        raise Refusal(f"A roster lists from 1 to {_MOST_PEOPLE:,} people, and not {len(people):,}.")
    return list(people.values())


def _key_or_name(heading: str) -> str | None:
    meaning = _MEANINGS.get(plain(heading))
    return "key" if meaning in ("email", "username") else meaning


def _source(file: Path, name: str) -> Source:
    if (size := file.stat().st_size) > MOST_BYTES:
        raise Refusal(f"{name} is larger than {MOST_BYTES // 2**20} MB.")
    return Source({name: File.at(str(file), size)})


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _texts(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    return [t for each in value for t in _texts(each)] if isinstance(value, list) else [str(value)]
