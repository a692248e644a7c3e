"""Another site, through its API."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

import msgspec
from msgspec.structs import asdict, replace

from sightbench.client.backend import Choice, Kind, Receipt, Row, Upload
from sightbench.client.connection import Body, Connection, SiteAway
from sightbench.client.picture_cache import PictureCache
from sightbench.client.remote_contest import RemoteContest
from sightbench.client.uploads import form_with_file
from sightbench.core.environment import text
from sightbench.core.errors import Refusal
from sightbench.core.frozen_board import FrozenBoard
from sightbench.core.methods.packages import packed
from sightbench.core.progress import Progress
from sightbench.core.samples import Sample

if TYPE_CHECKING:
    from sightbench.core.methods.local_methods import LocalMethod

_OUTAGE_S = 120  # How long a site may be away, as in a restart, before following it stops.


def usual_server() -> str:
    return text("SIGHTBENCH_SERVER")


class Remote:
    def __init__(self, server: str, token: str | None = None) -> None:
        if token is None and usual_server().rstrip("/") in ("", server.rstrip("/")):
            token = text("SIGHTBENCH_TOKEN")
        self._has_token = bool(token)
        self._api = Connection(server, (token or "").strip())

    def __str__(self) -> str:
        return self._api.server

    def boards(self) -> list[Row]:
        return self._api.every("boards/")

    def board(self, name: str) -> Row:
        return self._one("board", name)

    def suites(self) -> list[Row]:
        return self._api.every("suites/")

    def suite(self, name: str) -> Row:
        return self._one("suite", name)

    def contests(self) -> list[Row]:
        return self._api.every("contests/")

    def contest(self, name: str) -> RemoteContest:
        return RemoteContest(self._api, self._of, name)

    def kind_of(self, name: str) -> Kind:
        """What is no suite is taken for a board, whose requests then say what is wrong."""
        try:
            self.suite(name)
        except SiteAway:
            raise
        except Refusal:
            return "board"
        return "suite"

    def table(self, kind: Kind, name: str, choice: Choice, format_: str) -> str:
        query = _query(format=format_, **msgspec.structs.asdict(choice))
        path = f"{'by-fold' if kind == 'board' else 'leaderboard/export'}/?{query}"
        return b"".join(self._api.pieces(*self._of(kind, name, path, choice.edition))).decode()

    def leaderboard(self, board: str, choice: Choice) -> list[Row]:
        path = f"leaderboard/export/?{_query(format='json', **msgspec.structs.asdict(choice))}"
        return self._api.decoded(list[Row], *self._of("board", board, path, choice.edition))

    def notice(self, board: str, edition: int | None) -> str:
        """What a reader of its leaderboard should know, if anything."""
        path = f"leaderboard/?{_query(page_size=1, edition=edition)}"
        return str(self._api.json(*self._of("board", board, path, edition))["notice"])

    def frozen(self, board: str) -> FrozenBoard:
        sent = self._api.decoded(FrozenBoard, *self._of("board", board, "folds/"))
        return replace(sent, split=replace(sent.split, samples=_by_pixels(sent.split.samples)))

    def publish(self, *_: object) -> Row:
        raise Refusal(
            f"Only the site's own machine can publish it. One board comes as a zip from "
            f"{self}/api/boards/BOARD/site.zip."
        )

    def dataset(self, name: str, version: int | None) -> Row:
        path = f"?{_query(version=version)}"
        return self._api.decoded(Row, *self._of("dataset", name, path, version))

    def samples(self, dataset: str, version: int) -> Sequence[Sample]:
        address = self._of("dataset", dataset, f"versions/{version}/samples/")
        return _by_pixels(self._api.decoded(list[Sample], *address))

    def store(self, dataset: str, version: int) -> PictureCache:
        address = self._of("dataset", dataset, f"versions/{version}/pictures/")
        return PictureCache(partial(self._pictures, address))

    def test_images(self, board: str) -> PictureCache:
        return PictureCache(partial(self._pictures, self._of("board", board, "test-images/")))

    def method(
        self, named: str, params: Mapping[str, object], device: str
    ) -> "AbstractContextManager[LocalMethod | None]":
        from sightbench.client.remote_methods import fetched_method  # It loads the judge.

        return fetched_method(self._api, named, params, device)

    def rename_method(self, named: str, name: str) -> None:
        self._change_method(named, "PATCH", Body.of_json({"name": name}))

    def delete_method(self, named: str) -> None:
        self._change_method(named, "DELETE")

    def submit(self, kind: Kind, name: str, upload: Upload, progress: Progress) -> Receipt:
        sent = self.send(kind, name, upload, progress)
        return Receipt(self.page_of(sent), partial(self._outcome, sent))

    def send(self, kind: Kind, to: str, upload: Upload, progress: Progress) -> Any:
        """The new submission, as the API has it."""
        from sightbench.core.prediction_files import is_predictions  # It loads NumPy.

        self._require_token("Submitting")
        # Learn of a bad token, board or quota before a long upload.
        if reason := self._api.json(*self._of(kind, to, "quota/"))["obstacle"]:
            raise Refusal(reason)
        with ExitStack() as stack:
            file, file_name, name = upload.path, upload.path.name, upload.name
            if not is_predictions(file, file_name):
                package = stack.enter_context(packed(upload.path))
                file, file_name, name = package.archive, "method.zip", name or package.name
            fields = {"name": name, "params": upload.params, "publish": upload.publish}
            declared = {key: True for key, said in asdict(upload.declared).items() if said}
            form = form_with_file(fields | declared, file, file_name, progress)
            return self._api.json(*self._of(kind, to, "submissions/"), form)

    def page_of(self, submission: Any) -> str:
        return f"{self}{submission['url']}"

    def follow(self, submission: Any, progress: Progress) -> Any:
        """The submission, once nothing more will change."""
        started = last_heard = time.monotonic()
        path = f"{'suite-' * ('parts' in submission)}submissions/{submission['id']}/"
        while not submission["finished"]:
            status, part = status_of(submission), telling_part(submission)
            phase = on_board(submission) + ("run" if part["run"] else "check")
            step = f"place {status['place']} in the queue" if status["place"] else status["stage"]
            title = f"{phase}: {step or 'starting'} {status['explanation']}".strip()
            progress(title, status["done"], status["total"])
            time.sleep(min(0.1 + (time.monotonic() - started) / 30, 2))
            try:
                submission = self._api.json(path)
                last_heard = time.monotonic()
            except SiteAway:
                if time.monotonic() - last_heard > _OUTAGE_S:
                    raise
        return submission

    def rows_by_board(self, submission: Any) -> dict[str, Row]:
        """Of a submission that has ended, to a board or to a suite."""
        if "parts" not in submission:
            return {submission["board"]: submission["row"]}
        return {
            part["board"]: self._api.json(f"submissions/{part['id']}/")["row"]
            for part in submission["parts"]
        }

    def _outcome(self, submission: Any, progress: Progress) -> Row:
        submission = self.follow(submission, progress)
        status, row = status_of(submission), dict(submission["row"])
        message = status["message"] or status["explanation"]
        return row | {"message": message and on_board(submission) + message, "log": status["log"]}

    def _change_method(self, named: str, verb: str, body: Body | None = None) -> None:
        from sightbench.client.remote_methods import method_address  # It loads the judge.

        self._require_token("Changing a method")
        b"".join(self._api.pieces(method_address(self._api, named), body=body, verb=verb))

    def _one(self, kind: Kind, name: str) -> Row:
        found = self._api.decoded(Row, *self._of(kind, name))
        found.pop("revision", None)  # It serves only an edit.
        return found

    def _pictures(self, address: tuple[str, str], hashes: Sequence[str]) -> Iterator[bytes]:
        self._require_token("Fetching images")
        return self._api.pieces(*address, Body.of_json({"pixels": hashes}))

    def _require_token(self, action: str) -> None:
        if not self._has_token:
            raise Refusal(
                f"{action} takes a token. Make one at {self}/account/, and give it to connect() "
                "or set SIGHTBENCH_TOKEN."
            )

    def _of(
        self, kind: str, name: str, rest: str = "", number: int | None = None
    ) -> tuple[str, str]:
        """An address below a board or a dataset, and what a 404 there means."""
        numbered = (
            f", with {'edition' if kind == 'board' else 'version'} {number}," if number else ""
        )
        missing = f"{self} has no {kind} named {name!r}{numbered} that you can see."
        if not name.strip(".") or "/" in name:  # It would lead to another endpoint.
            raise Refusal(missing)
        return f"{kind}s/{quote(name, '')}/{rest}", missing


def telling_part(submission: Any) -> Any:
    """Of one to a suite: the first under way, or else the first that failed. Any other is whole."""
    parts = submission.get("parts", [submission])
    return min(parts, key=lambda part: (part["finished"], part["verdict"] == "ok"))


def on_board(submission: Any) -> str:
    """Goes before what is said of a suite's telling part."""
    return f"{telling_part(submission)['board']}: " if "parts" in submission else ""


def status_of(submission: Any) -> Any:
    """Of its run, or of its check while it has none."""
    part = telling_part(submission)
    return part["run"]["status"] if part["run"] else part["check"]


def _query(**values: object) -> str:
    return urlencode({name: value for name, value in values.items() if value is not None})


def _by_pixels(samples: Iterable[Sample]) -> list[Sample]:
    """A site sends no original files, so here an image goes by the hash of its pixels."""
    return [replace(sample, file=sample.pixels) for sample in samples]
