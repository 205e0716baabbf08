"""How the process gives memory back: glibc's allocator, and Python's garbage collector."""

import atexit
import ctypes
import gc
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # mallopt's names
_YOUNG_COLLECTIONS_PER_FULL_ONE = 200


def keep_freed_memory() -> None:
    """By default it goes back to the kernel, and faulting it in again can take a third of a step."""
    # Not platform.libc_ver(), which reads the executable, and fails on the Microsoft Store's Python.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_MMAP_THRESHOLD, 2**25)  # the most that every version accepts
        mallopt(_TRIM_THRESHOLD, 2**29)


def collect_rarely() -> None:
    """For a process of genexp's own. Searching the libraries' objects takes a third of its start and exit."""
    gc.set_threshold(*gc.get_threshold()[:2], _YOUNG_COLLECTIONS_PER_FULL_ONE)
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)
