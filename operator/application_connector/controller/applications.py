"""Follows the Applications and their Secrets from one pass of the operator to the next."""

from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any

from application_connector.api import names
from application_connector.api.problems import Problem, Severity
from application_connector.api.status import ApplicationsStatus
from application_connector.applications.health import (
    LISTED_EACH,
    LONGEST_MESSAGE,
    ApplicationHealth,
    health_of,
    problem_event,
    unchecked,
)
from application_connector.applications.index import ApplicationIndex
from application_connector.applications.secrets import KnownSecrets
from application_connector.kube import kinds
from application_connector.kube.cache import Cache
from application_connector.kube.errors import KubeError
from application_connector.kube.events import Event
from application_connector.kube.objects import Object, by_name
from application_connector.module import refs

FACTS = "facts"
"""The key under which a watch keeps what the rules need of an Application or a Secret."""
# When thousands break at once, the rest wait for the next pass, so that no repair waits for them.
_EVENTS_PER_PASS = 20


class _Listing:
    """By name. While nothing changes the mappings stay the same, so that a pass need not go through them."""

    def __init__(self) -> None:
        self._listed: list[Object] = []
        self.objects: dict[str, Object] = {}
        self.facts: dict[str, Any] = {}

    def update(self, listed: list[Object]) -> None:
        if listed != self._listed:
            self._listed, self.objects = listed, by_name(listed)
            self.facts = {name: each[FACTS] for name, each in self.objects.items()}


class ApplicationMonitor:
    def __init__(self, cache: Cache) -> None:
        self._cache, self._index = cache, ApplicationIndex()
        self._applications, self._secrets = _Listing(), _Listing()
        self._health: ApplicationHealth | None = None
        self._problems: dict[str, list[Problem]] = {}
        self._announced: dict[str, list[str]] = {}
        """The messages of each Application's problems at its last Event."""
        self._unannounced: set[str] = set()

    async def check(self, stored: ApplicationsStatus | None, now: datetime) -> ApplicationHealth:
        """The caller sends the Events. `stored` tells which ones an earlier process has sent."""
        try:
            self._applications.update(await self._cache.list(refs.APPLICATION))
            # Without need, the Secrets are not even watched.
            is_needed = any(each.secrets for each in self._applications.facts.values())
            self._secrets.update(await self._cache.list(kinds.SECRET, names.NAMESPACE) if is_needed else [])
        except KubeError as error:
            return ApplicationHealth(unchecked(error), stored, self._health.counts if self._health else {})

        applications, secrets = (
            self._applications.objects,
            KnownSecrets(self._secrets.facts, is_complete=True),
        )
        verdicts = self._index.update(self._applications.facts, secrets, now)
        for name, verdict in verdicts.items():
            self._problems.pop(name, None)
            if verdict is None:
                self._announced.pop(name, None)
            elif problems := [each for each in verdict.distinct if each.severity != Severity.NOTE]:
                self._problems[name] = problems
        if self._health is None and stored:
            self._recall(stored, applications)
        if self._health is None or verdicts:
            self._health = health_of(len(applications), self._problems)
        self._unannounced |= verdicts.keys()
        self._unannounced = {
            name for name in self._unannounced if self._messages(name) != self._announced.get(name, [])
        }
        events = [
            self._announce(applications[name]) for name in [*islice(self._unannounced, _EVENTS_PER_PASS)]
        ]
        return replace(
            self._health, events=events, due_at=now if self._unannounced else self._index.changes_at
        )

    def _recall(self, stored: ApplicationsStatus, applications: dict[str, Object]) -> None:
        for each in stored.problems:
            if each.application in applications:
                self._announced.setdefault(each.application, []).append(each.message)
        for name, listed in self._announced.items():
            # The status lists only the first few.
            if listed == self._messages(name)[:LISTED_EACH]:
                listed[:] = self._messages(name)

    def _announce(self, application: Object) -> tuple[Object, Event]:
        name = application["metadata"]["name"]
        event = problem_event(name, self._announced.pop(name, []), self._problems.get(name, []))
        self._unannounced.remove(name)
        if name in self._problems:
            self._announced[name] = self._messages(name)
        return application, event

    def _messages(self, name: str) -> list[str]:
        return [each.message[:LONGEST_MESSAGE] for each in self._problems.get(name, ())]
