"""Judges a set of Applications, and after a change only those that it can affect. No I/O."""

import bisect
from collections.abc import Iterable, Mapping
from datetime import datetime

from application_connector.applications import rules
from application_connector.applications.rules import ApplicationFacts, Claim, Verdict
from application_connector.applications.secrets import KnownSecrets
from application_connector.kube.objects import Object


def judge_all(applications: Iterable[Object], secrets: KnownSecrets, now: datetime) -> dict[str, Verdict]:
    """By name. Conflicts are found only among the Applications that are given."""
    facts = {each.name: each for each in map(rules.application_facts, applications)}
    verdicts = ApplicationIndex().update(facts, secrets, now)
    return {name: verdict for name, verdict in verdicts.items() if verdict}


class ApplicationIndex:
    def __init__(self) -> None:
        self._applications: Mapping[str, ApplicationFacts] = {}
        self._secrets = KnownSecrets()
        self._claims: dict[str, list[Claim]] = {}
        self._deadlines: dict[str, datetime] = {}

    @property
    def changes_at(self) -> datetime | None:
        """When time alone changes a verdict."""
        return min(self._deadlines.values(), default=None)

    def update(
        self, applications: Mapping[str, ApplicationFacts], secrets: KnownSecrets, now: datetime
    ) -> dict[str, Verdict | None]:
        """The verdicts that may differ since the last call, with None for an Application that is gone.

        The mappings are kept for the next call, so the caller must not change them.
        """
        changed = _changed(self._applications, applications)
        affected = changed | self._move_claims(changed, applications)
        affected |= self._users_of_changed_secrets(applications, secrets)
        affected |= {name for name, at in self._deadlines.items() if at <= now}
        self._applications, self._secrets = applications, secrets

        verdicts: dict[str, Verdict | None] = {}
        for name in sorted(affected):
            facts = applications.get(name)
            verdict = verdicts[name] = rules.judge(facts, secrets, self._claims, now) if facts else None
            self._deadlines.pop(name, None)
            if verdict and verdict.changes_at:
                self._deadlines[name] = verdict.changes_at
        return verdicts

    def _move_claims(self, changed: set[str], applications: Mapping[str, ApplicationFacts]) -> set[str]:
        """Returns who else has claimed a key that was given up or taken."""
        before = self._applications
        old = [claim for name in changed & before.keys() for claim in before[name].claims]
        new = [claim for name in changed & applications.keys() for claim in applications[name].claims]
        for claim in old:
            self._claims[claim.key].remove(claim)
            if not self._claims[claim.key]:
                del self._claims[claim.key]
        for claim in new:
            # Sorted, so that a message names the same rival whichever came first.
            bisect.insort(self._claims.setdefault(claim.key, []), claim)
        keys = {claim.key for claim in (*old, *new)}
        return {claim.application for key in keys for claim in self._claims.get(key, ())}

    def _users_of_changed_secrets(
        self, applications: Mapping[str, ApplicationFacts], secrets: KnownSecrets
    ) -> set[str]:
        if secrets.is_complete != self._secrets.is_complete:
            return {name for name, each in applications.items() if each.secrets}
        changed = _changed(self._secrets.facts, secrets.facts)
        users = applications.items() if changed else ()
        return {name for name, each in users for use in each.secrets if use.name in changed}


def _changed(before: Mapping[str, object], after: Mapping[str, object]) -> set[str]:
    """By identity, which is quick. A watch replaces only the object that has changed."""
    if before is after:
        return set()
    replaced = {name for name, each in after.items() if before.get(name) is not each}
    return replaced | (before.keys() ^ after.keys())
