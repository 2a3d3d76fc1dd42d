"""Keeps a process's resident memory small. Call it before `kubernetes` is imported, which kopf does."""

import asyncio.sslproto
import ctypes
import sys

_TLS_RECORD = 16 * 1024
_M_MMAP_THRESHOLD = -3


def shrink_footprint() -> None:
    # asyncio allocates a 256 KiB buffer for each TLS connection, and each of some 40 watches has one.
    asyncio.sslproto.SSLProtocol.max_size = 2 * _TLS_RECORD
    # Unless this is set, glibc raises it after the first large buffer, and keeps the next ones in its heap.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 128 * 1024)
    # `kubernetes` loads this wherever it is installed, for validation that we never ask of it.
    sys.modules.setdefault("kubernetes_validate", None)  # type: ignore[arg-type]
