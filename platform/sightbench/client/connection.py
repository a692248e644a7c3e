"""Requests to a site's API. The standard library sends them, which keeps the client small."""

import json
import os
import ssl
import urllib.request
from collections.abc import Iterable, Iterator
from functools import cached_property
from http.client import HTTPException
from typing import Any, NamedTuple, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode

import certifi
import msgspec

from sightbench.core.errors import Refusal

T = TypeVar("T")
_SILENCE_S = 600
_PIECE = 2**20


class SiteAway(Refusal):
    pass


class Body(NamedTuple):
    media_type: str
    size: int
    pieces: Iterable[bytes]

    @classmethod
    def of_json(cls, value: object) -> "Body":
        content = msgspec.json.encode(value)
        return cls("application/json", len(content), [content])


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A token must reach only the address that it was given for."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Connection:
    def __init__(self, server: str, token: str) -> None:
        if not server.startswith(("http://", "https://")):
            raise Refusal(f"The server's address must start with https:// or http://: {server}")
        if not (token.isascii() and token.isprintable()):
            raise Refusal("The token holds characters that no token has.")
        self.server = server.rstrip("/")
        self._headers = {"User-Agent": "sightbench"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    def json(self, path: str, missing: str = "", body: Body | None = None) -> Any:
        return self.decoded(object, path, missing, body)

    def every(self, path: str, **query: object) -> list[Any]:
        """The items of all the pages of a list."""
        pages: list[Any] = []
        while not pages or pages[-1]["next"]:
            asked = urlencode({**query, "page": len(pages) + 1}, doseq=True)
            pages.append(self.json(f"{path}?{asked}"))
        return [each for page in pages for each in page["results"]]

    def decoded(self, shape: type[T], path: str, missing: str = "", body: Body | None = None) -> T:
        try:
            return msgspec.json.decode(b"".join(self.pieces(path, missing, body)), type=shape)
        except msgspec.ValidationError as error:
            raise Refusal(f"{self.server} runs another release of Sightbench: {error}.") from None
        except msgspec.DecodeError:
            raise Refusal(self._no_site("its answer is no JSON")) from None

    def pieces(
        self, path: str, missing: str = "", body: Body | None = None, verb: str | None = None
    ) -> Iterator[bytes]:
        """With a body and no other `verb`, it is a POST. `missing` is what a 404 means."""
        headers = self._headers
        if body:
            headers = headers | {"Content-Type": body.media_type, "Content-Length": str(body.size)}
        try:
            request = urllib.request.Request(
                f"{self.server}/api/{path}", body and body.pieces, headers, method=verb
            )
            with self._opener.open(request, timeout=_SILENCE_S) as reply:
                while piece := reply.read(_PIECE):
                    yield piece
                if reply.length:
                    raise ConnectionError("its answer broke off")
        except HTTPError as error:
            with error:
                raise self._refusal(error, missing) from None
        except (OSError, HTTPException, ValueError) as error:
            raise SiteAway(f"{self.server} was not reached: {_first_cause(error)}") from None

    @cached_property
    def _opener(self) -> urllib.request.OpenerDirector:
        handlers: list[urllib.request.BaseHandler] = [_NoRedirects()]
        if self.server.startswith("https://"):
            handlers.append(urllib.request.HTTPSHandler(context=_trust()))
        return urllib.request.build_opener(*handlers)

    def _refusal(self, error: HTTPError, missing: str) -> Refusal:
        if location := error.headers.get("Location"):
            return Refusal(f"{self.server} redirects to {location}. Check --server.")
        kind = SiteAway if error.code >= 500 else Refusal
        try:
            content = json.loads(error.read(_PIECE))
        except (OSError, HTTPException, ValueError):
            return kind(self._no_site(f"HTTP {error.code} {error.reason}"))
        cause = _complaint(content)
        if error.code == 404 and "no such endpoint" in cause:
            return Refusal(f"{self.server} runs an older release of Sightbench, which lacks this.")
        return kind(missing if error.code == 404 and missing else cause)

    def _no_site(self, sign: str) -> str:
        return (
            f"{self.server} did not answer as a Sightbench site does ({sign}). "
            "Give the address of its front page."
        )


def _trust() -> ssl.SSLContext:
    """The system's authorities and certifi's, since Python on macOS may know of none."""
    context = ssl.create_default_context()
    own = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    context.load_verify_locations(own or certifi.where())
    return context


def _first_cause(error: BaseException) -> str:
    while error.__context__:
        error = error.__context__
    return getattr(error, "strerror", None) or str(error)


def _complaint(content: Any) -> str:
    if isinstance(content, list):
        return " ".join(filter(None, map(_complaint, content)))
    if not isinstance(content, dict):
        return str(content)
    if "detail" in content:
        return str(content["detail"])
    return " ".join(f"{field}: {_complaint(problems)}" for field, problems in content.items())
