"""The liveness probe. It fails if a pass or a watch is stuck, but not while the API server is down."""

import asyncio
import time
from collections.abc import Callable

from application_connector.kube.client import Client
from application_connector.kube.errors import ApiError, KubeError

_PROBE_SECONDS = 0.8  # Within the kubelet's default timeout, or a stalled server would fail the probe.
# After an outage, watches get this share of the limit to reconnect before the probe fails.
_GRACE_SHARE = 1 / 6

Waits = Callable[[], dict[str, float]]
"""For each watch or running pass, the time at which it last made progress."""


class Liveness:
    def __init__(self, client: Client, waits: Waits, limit: float) -> None:
        self._client, self._waits, self._limit = client, waits, limit
        self._reachable_since: float | None = None

    async def problem(self) -> str | None:
        now = time.monotonic()
        overdue = [what for what, since in self._waits().items() if now - since > self._limit]
        if not overdue or not await self._is_reachable():
            self._reachable_since = None
            return None
        self._reachable_since = self._reachable_since or now
        if now - self._reachable_since < self._limit * _GRACE_SHARE:
            return None
        return f"{overdue[0]} has not moved for over {self._limit:g} s, though the API server answers."

    async def _is_reachable(self) -> bool:
        try:
            async with asyncio.timeout(_PROBE_SECONDS), self._client.open("GET", "/readyz"):
                return True
        except ApiError as error:
            return error.status in (401, 403)
        except (KubeError, TimeoutError):
            return False
