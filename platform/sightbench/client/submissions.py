"""Submitting a method, as the Python API shows it."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path

from sightbench.client.backend import Backend, Kind, Receipt, Row, Upload
from sightbench.core.errors import Refusal
from sightbench.core.methods.declarations import Declaration
from sightbench.core.methods.model_names import is_on_hub
from sightbench.core.methods.params import checked_params
from sightbench.core.progress import progress_bar

MethodName = str | os.PathLike[str]


class Submission:
    def __init__(self, receipt: Receipt) -> None:
        self._receipt = receipt
        self.url = receipt.url

    def __repr__(self) -> str:
        return f"<Submission {self.url}>"

    def wait(self) -> Row:
        """Its row, once it has ended. Interrupting this leaves the run going."""
        with progress_bar() as progress:
            row = self._receipt.outcome(progress)
        return with_warning(row)


class Target:
    """What takes submissions: a board, or a suite for all of its boards."""

    def __init__(self, backend: Backend, kind: Kind, name: str) -> None:
        self._backend, self._kind, self.name = backend, kind, name

    def __repr__(self) -> str:
        return f"<{self._kind.capitalize()} {self.name} of {self._backend}>"

    def submit(
        self,
        method: MethodName,
        params: Mapping[str, object] | None = None,
        *,
        name: str = "",
        publish: bool | None = None,
        pretrained: bool = False,
        extra_data: bool = False,
    ) -> Submission:
        """By default, the result is published only if a board that gets it has a closing time."""
        if not (is_on_hub(path := Path(name_of(method))) or path.exists()):
            raise Refusal(f"{path} does not exist.")
        declared = Declaration(pretrained, extra_data)
        upload = Upload(path, name, checked_params(params or {}), publish, declared)
        with progress_bar() as progress:
            return Submission(self._backend.submit(self._kind, self.name, upload, progress))


def name_of(method: object) -> str:
    if not isinstance(method, str | os.PathLike):
        raise Refusal(
            "A method runs in a process of its own, so save its class Method in a .py file, and "
            "give that file's path. In a notebook, %%writefile does so."
        )
    return os.fspath(method)


def with_warning(row: Row) -> Row:
    if row["verdict"] != "ok":
        warnings.warn(f"{row['method']}: {row['verdict']}: {row['message']}", stacklevel=3)
    return row
