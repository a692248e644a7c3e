"""A method that was uploaded to another site: found by its name, or laid out here."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sightbench.client.connection import Connection
from sightbench.core.errors import Refusal
from sightbench.core.methods.local_methods import LocalMethod, packed_method
from sightbench.core.methods.stored_names import Stored, chosen, names_in, whole_method


def method_address(api: Connection, named: str) -> str:
    return f"methods/{whole_method(named, map(_stored, _listed(api, named)), api.server)}/"


@contextmanager
def fetched_method(
    api: Connection, named: str, params: Mapping[str, object], device: str
) -> Iterator[LocalMethod | None]:
    listed = {each["id"]: each for each in _listed(api, named)}
    if not (found := chosen(named, map(_stored, listed.values()))):
        yield None
        return
    method, number = listed[found[0]], found[1]
    if not any(each["has_code"] for each in method["versions"] if each["number"] == number):
        raise Refusal(f"{named} is a file of predictions, so it has no code to run.")
    closed = f"The code of {named} is open only to its team, and to its boards' organisers."
    with tempfile.TemporaryDirectory(prefix="sightbench-download-") as folder:
        with (archive := Path(folder, "method.zip")).open("wb") as file:
            file.writelines(api.pieces(f"methods/{method['id']}/versions/{number}/file/", closed))
        with packed_method(archive, params, device, trusted=False) as local:
            yield local._replace(name=method["name"])


def _listed(api: Connection, named: str) -> list[Any]:
    return api.every("methods/", name=names_in(named))


def _stored(method: Any) -> Stored:
    numbers = [each["number"] for each in method["versions"]]
    return Stored(method["id"], method["team"], method["name"], numbers)
