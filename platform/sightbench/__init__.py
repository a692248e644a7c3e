"""Sightbench from Python: `connect` to a site, or to the local home.

Every process of Sightbench imports this, so it loads nothing until it is used.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sightbench.client.boards import Board, Fold
    from sightbench.client.contests import Contest, Phase
    from sightbench.client.examples import Example, Examples
    from sightbench.client.sites import Dataset, Site
    from sightbench.client.submissions import Submission
    from sightbench.client.suites import Suite
    from sightbench.core.errors import Refusal
    from sightbench.core.predict.recogniser import Recogniser

__all__ = [
    "Board",
    "Contest",
    "Dataset",
    "Example",
    "Examples",
    "Fold",
    "Phase",
    "Recogniser",
    "Refusal",
    "Site",
    "Submission",
    "Suite",
    "connect",
]
_MODULES = {
    **dict.fromkeys(("Board", "Fold"), "client.boards"),
    **dict.fromkeys(("Contest", "Phase"), "client.contests"),
    **dict.fromkeys(("Example", "Examples"), "client.examples"),
    **dict.fromkeys(("Dataset", "Site"), "client.sites"),
    "Submission": "client.submissions",
    "Suite": "client.suites",
    "Recogniser": "core.predict.recogniser",
    "Refusal": "core.errors",
}


def connect(url: str | None = None, token: str | None = None) -> "Site":
    """The site at `url`, or else at SIGHTBENCH_SERVER, or else the local home.

    The token is by default SIGHTBENCH_TOKEN, unless SIGHTBENCH_SERVER names another site.
    """
    from sightbench.client.remote import Remote, usual_server
    from sightbench.client.sites import Site
    from sightbench.core.product import require_whole_product

    if server := url or usual_server():
        return Site(Remote(server, token))
    require_whole_product("The local home", "Give a site's address, or set SIGHTBENCH_SERVER.")
    from sightbench.site.startup import open_for_a_program

    open_for_a_program()
    from sightbench.site.local_home import LocalHome

    return Site(LocalHome())


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
