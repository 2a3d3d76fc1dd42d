"""Applies the rules for Applications to files, which may define one name several times."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from application_connector.api.problems import Problem
from application_connector.applications.rules import ApplicationFacts, Claim, application_facts, judge
from application_connector.applications.secrets import KnownSecrets
from application_connector.commands.validate.report import Manifest, Place, ValidationReport
from application_connector.commands.validate.secrets import FoundSecret, unseen
from application_connector.kube.objects import Object

FindSecret = Callable[[str, Place], list[FoundSecret]]


class Definition(NamedTuple):
    manifest: Manifest
    application: Object
    root: str = ""
    """Where the Application is in a ConnectorPolicy, such as spec.applications[0]."""

    def field(self, within: str) -> str:
        return f"{self.root}.{within.removeprefix('metadata.')}" if self.root else within


def check_definitions(
    definitions: list[Definition],
    others: Iterable[Object],
    find: FindSecret,
    now: datetime,
    report: ValidationReport,
) -> None:
    """`others` share the cluster with them, and are not judged."""
    all_facts = [application_facts(each.application) for each in definitions]
    claimants: dict[str, dict[str, Claim]] = defaultdict(dict)
    for facts in (*all_facts, *map(application_facts, others)):
        for claim in facts.claims:
            claimants[claim.key].setdefault(claim.application, claim)

    for definition, facts in zip(definitions, all_facts, strict=True):
        # Another definition of the same Application is no conflict.
        claims: dict[str, list[Claim]] = defaultdict(list)
        for claim in facts.claims:
            conflicts = (each for name, each in claimants[claim.key].items() if name != facts.name)
            claims[claim.key] += [claim, *islice(conflicts, 1)]
        _add(definition, judge(facts, KnownSecrets(), claims, now).problems, "", report)
        _check_secrets(definition, facts, find, now, report)


def _check_secrets(
    definition: Definition, facts: ApplicationFacts, find: FindSecret, now: datetime, report: ValidationReport
) -> None:
    """One at a time, since each overlay may bring a Secret of its own for the same Application."""
    for use in facts.secrets:
        alone = replace(facts, problems=(), claims=(), secrets=(use,))
        if not (found := find(use.name, definition.manifest.place)):
            _add(definition, judge(alone, KnownSecrets(is_complete=True), {}, now).problems, "", report)
        for secret in found:
            if isinstance(secret.facts, str):
                report.skip(definition.manifest, unseen(use.name, secret), definition.field(use.field))
            else:
                problems = judge(alone, KnownSecrets({use.name: secret.facts}), {}, now).problems
                _add(definition, problems, f" The Secret is in {secret.place or 'the cluster'}.", report)


def _add(definition: Definition, problems: Iterable[Problem], more: str, report: ValidationReport) -> None:
    for each in problems:
        field = definition.field(each.field)
        report.add(definition.manifest, each.reason, field, each.message + more, each.severity)
