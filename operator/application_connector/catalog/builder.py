"""From Applications to snapshots. A change rebuilds only the Applications that it can affect. No I/O."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from application_connector.applications.index import ApplicationIndex
from application_connector.applications.rules import ApplicationFacts, application_facts, has_too_many_entries
from application_connector.applications.secrets import KnownSecrets
from application_connector.catalog.records import records_of, shortened, with_problems, with_unchecked
from application_connector.catalog.snapshot import ApplicationRecords, Snapshot
from application_connector.kube.objects import Object


@dataclass(frozen=True, slots=True)
class Draft:
    """What the watch keeps of an Application, before it is checked. No target URL and no Secret name."""

    facts: ApplicationFacts
    block: ApplicationRecords
    """Without problems, since those also depend on other Applications."""


class SnapshotBuilder:
    def __init__(self, domain: str = "") -> None:
        self._domain = domain
        self._index = ApplicationIndex()
        self._drafts: dict[str, Draft] = {}
        self._snapshot = Snapshot({})

    def draft(self, application: Object) -> Draft:
        is_too_large = has_too_many_entries(application)
        if is_too_large:
            application = application | {"spec": application["spec"] | {"services": []}}
        facts = application_facts(application)
        records = [*with_unchecked(shortened(records_of(application, self._domain)), facts.secrets)]
        if is_too_large:
            records[0]["unchecked"].append("Entries")
        draft = Draft(replace(facts, secrets=()), ApplicationRecords.of(with_problems(records, ())))
        # The index compares by identity, so reuse an equal draft, or a relist would look like a change.
        known = self._drafts.get(facts.name)
        return known if known and known == draft else draft

    def build(self, drafts: Iterable[Draft]) -> Snapshot:
        """From the drafts of all Applications."""
        self._drafts = {draft.facts.name: draft for draft in drafts}
        facts = {name: draft.facts for name, draft in self._drafts.items()}
        blocks = dict(self._snapshot.blocks)
        for name, verdict in self._index.update(facts, KnownSecrets(), datetime.now(UTC)).items():
            if verdict is None:
                del blocks[name]
            elif verdict.problems:
                records = self._drafts[name].block.records()
                blocks[name] = ApplicationRecords.of(with_problems(records, verdict.problems))
            else:
                blocks[name] = self._drafts[name].block
        if blocks != self._snapshot.blocks:
            self._snapshot = Snapshot(blocks, self._snapshot)
        return self._snapshot
