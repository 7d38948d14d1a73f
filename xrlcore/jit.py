"""Numba decorators for the kernels.

Kernels are serial and release the GIL, because every dashboard viewer is a thread. They run
without Numba's reference counting, which would otherwise cost more than a request does: so they
cannot allocate, and their callers pass in every buffer. They do not check bounds either.
"""

import hashlib
import inspect
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from xrlcore.locations import cache_folder

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_RECORDS = Path(__file__).parent / "sim" / "records.py"
_inlined: set[Callable[..., Any]] = set()
_config_lock = threading.Lock()


def inline(function: F) -> F:
    """A building block of kernels."""
    _inlined.add(function)
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def kernel(function: F) -> F:
    """A compiled function that Python calls, cached in the user's cache folder."""
    # Numba's cache notices a change only in the kernel's own file, so the folder's name
    # covers every file that the kernel takes code from.
    files = {Path(__file__), _RECORDS}
    _add_sources(function, files)
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()
    config: Any = numba.config
    with _config_lock:
        before, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder() / "kernels" / digest[:16])
        try:
            return cast(F, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
        finally:
            config.CACHE_DIR = before


def _add_sources(function: Callable[..., Any], files: set[Path]) -> None:
    files.add(Path(function.__code__.co_filename))
    captured = [cell.cell_contents for cell in function.__closure__ or ()]
    for value in [*function.__globals__.values(), *captured]:
        is_block = inspect.isfunction(value) and value in _inlined
        if is_block and Path(value.__code__.co_filename) not in files:
            _add_sources(value, files)
