from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(signature: str) -> Callable[[F], F]:
    """With a signature, compiling or loading happens at import: outside the fit and the clock.

    A machine's first run waits for it. Loops compile several times faster than array expressions.
    """
    return cast(Callable[[F], F], numba.njit(signature, cache=True, **_OPTIONS))
