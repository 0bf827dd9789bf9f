"""Decorators that compile functions with numba.

Kernels allocate nothing, so they run without numba's reference counting, which makes passing an array
as cheap as passing a scalar. They check no bounds: callers validate first. numba's disk cache is not
invalidated by edits to another file, so a kernel and its inlined functions share a module.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """A disk cache whose failures only cause a recompilation."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(signature, target_context)
        except AttributeError, ImportError:  # an earlier release's index names a class that no longer exists
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError, AttributeError, ImportError):
            super().save_overload(signature, result)


def _compile_cached[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    dispatcher = njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # numba found no writable cache directory
        dispatcher._cache = _OptionalCache(function)  # as `cache=True` does
    return dispatcher


def compile_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    return _compile_cached(function, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)


def compile_allocating_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compile_kernel`, for a function that allocates arrays and so needs reference counting."""
    return _compile_cached(function)


def compile_inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call, and inline it into them."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return njit(forceinline=True, error_model="numpy", **options)(function)
