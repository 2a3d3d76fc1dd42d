"""Keeps a process's resident memory small. Call it before `kubernetes` is imported, which kopf does."""

import asyncio.sslproto
import ctypes
import sys

_TLS_RECORD = 16 * 1024


def shrink_footprint() -> None:
    # asyncio allocates a 256 KiB buffer for each TLS connection, and each of some 40 watches has one.
    asyncio.sslproto.SSLProtocol.max_size = 2 * _TLS_RECORD
    # `kubernetes` loads this wherever it is installed, for validation that we never ask of it.
    sys.modules.setdefault("kubernetes_validate", None)  # type: ignore[arg-type]


def release_free_memory() -> None:
    """glibc keeps what was freed in the middle of its heap, such as old copies of a large trust bundle."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
