"""Compiling loops with numba. Importing this module imports it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _jit(function: _Function, **options: bool) -> _Function:
    return cast(_Function, numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function))


def compiled(function: _Function) -> _Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    return _jit(function, cache=True, nogil=True)


def compiled_bare(function: _Function) -> _Function:
    """Likewise, without numba's runtime: it cannot make arrays, but spends no time counting references."""
    return _jit(function, cache=True, nogil=True, _nrt=False)


def inlined(function: _Function) -> _Function:
    """For helpers in inner loops. Only compiled functions can call them."""
    return _jit(function, forceinline=True, no_cpython_wrapper=True)
