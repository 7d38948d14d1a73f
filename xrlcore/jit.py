"""Numba decorators for the kernels.

Kernels are serial and release the GIL, because every dashboard viewer is a thread. They run
without Numba's reference counting, which would otherwise cost more than a request does: so they
cannot allocate, and their callers pass in every buffer. They do not check bounds either.
"""

import gc
import hashlib
import inspect
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.serialize import dumps, loads
from numba.extending import _Intrinsic, register_jitable
from numpy.typing import DTypeLike, NDArray

from xrlcore import cache

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CACHE_LINE = 64  # bytes
_RECORDS = Path(__file__).parent / "sim" / "records.py"
_inlined: set[Callable[..., Any]] = set()


def inline(function: F) -> F:
    """A building block of kernels."""
    _inlined.add(function)
    options = {"forceinline": True, "pipeline_class": _BlockCompiler, **_OPTIONS}
    return cast(F, register_jitable(**options)(function))


def kernel(function: F) -> F:
    """A compiled function that Python calls, cached in the user's cache folder."""
    dispatcher = numba.njit(nogil=True, pipeline_class=_KernelCompiler, **_OPTIONS)(function)
    dispatcher._cache = _KernelCache(function)
    return cast(F, dispatcher)


def aligned(shape: tuple[int, ...], dtype: DTypeLike, allocate: Any = np.empty) -> NDArray[Any]:
    """A buffer for a kernel that starts on a cache line. A load across two lines costs double."""
    size, item = math.prod(shape), np.dtype(dtype).itemsize
    room = allocate(size + _CACHE_LINE // item, dtype=dtype)
    first = -room.ctypes.data % _CACHE_LINE // item
    return np.asarray(room[first : first + size].reshape(shape))


class _KernelCompiler(Compiler):
    """Pauses the garbage collector, whose passes over Numba's objects take a sixth of the time."""

    def compile_extra(self, function: Callable[..., Any]) -> CompileResult:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_enabled:
                gc.enable()


class _BlockLibrary(JITCodeLibrary):
    """A block runs only inside kernels, so it is optimised and made machine code only there.

    Numba would do both for each block alone, and again within every block that calls it.
    """

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()  # what kernels link in
        for module, linkage in (
            (self._shared_module, "linkonce_odr"),
            (self._final_module, "available_externally"),
        ):
            for function in module.functions:
                if not function.is_declaration:
                    function.linkage = linkage


class _BlockCompiler(Compiler):
    """Compiles a block once for its argument types, whether a kernel or a block calls it."""

    compiled: ClassVar[dict[object, CompileResult]] = {}

    def compile_extra(self, function: Callable[..., Any]) -> CompileResult:
        key = function, self.state.args
        if key not in self.compiled:
            self.state.library = _BlockLibrary(self.state.targetctx.codegen(), function.__name__)
            self.compiled[key] = super().compile_extra(function)
        return self.compiled[key]._replace(metadata={})  # each caller writes its timings there


class _KernelCache(NullCache):
    """Takes the place of Numba's own cache.

    That one runs damaged machine code, fails on a full disk, and notices a change only in the
    kernel's own file. This one's key covers every file that the kernel takes code from.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        files = {Path(__file__), _RECORDS}
        _add_sources(function, files)
        sources = b"".join(path.read_bytes() for path in sorted(files))
        digest = hashlib.sha256(sources + dumps(_captured(function))).hexdigest()
        self._kernel = function.__module__, function.__qualname__, digest

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's cache first loads the whole compiler. Kernels that never allocate need none of it.
        kept = cache.read("kernels", self._key(signature, context.codegen()))
        return CompileResult._rebuild(context, *loads(kept)) if kept else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # addresses hold only in this process
            key = self._key(signature, compiled.codegen)
            cache.write("kernels", key, dumps(compiled._reduce()))

    def _key(self, signature: Any, codegen: Any) -> tuple[object, ...]:
        versions = sys.version, numba.__version__, np.__version__
        return self._kernel, [kind.name for kind in signature], versions, codegen.magic_tuple()


def _captured(function: Callable[..., Any]) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]


def _add_sources(function: Callable[..., Any], files: set[Path]) -> None:
    files.add(Path(function.__code__.co_filename))
    for value in [*function.__globals__.values(), *_captured(function)]:
        is_block = inspect.isfunction(value) and value in _inlined
        if is_block and Path(value.__code__.co_filename) not in files:
            _add_sources(value, files)
        elif isinstance(value, _Intrinsic):
            files.add(Path(value._defn.__code__.co_filename))
