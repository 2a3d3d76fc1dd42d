"""Which domains the certificate is requested for, and which the Istio Gateway serves. No I/O.

A move adds the new name to the certificate and then to the Gateway. After that the old name leaves the
Gateway, and then the certificate. Each step starts from what is stored, so a crash only repeats one.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from application_connector.api import names
from application_connector.kube.objects import Object
from application_connector.module import refs
from application_connector.module.inventory import PersistedState
from application_connector.pki.tls_secrets import check_secret

# Istio merges changes that come close together, and would then drop the old host as it adds the new one.
OVERLAP = timedelta(seconds=3)


@dataclass(frozen=True)
class Domains:
    wanted: tuple[str, ...]
    """The main domain comes first."""
    served: tuple[str, ...] = ()
    """As last applied to the Gateway. The main domain comes first."""
    working: tuple[str, ...] = ()
    """Those of the served that have a usable certificate."""
    is_overlap_over: bool = False

    @property
    def needed(self) -> tuple[str, ...]:
        """What a certificate must cover to replace the served one."""
        return unique([self.wanted[0], *(each for each in self.working if each in self.wanted)])

    @property
    def has_arrived(self) -> bool:
        """The wanted main domain may take the place of the served one."""
        new, old = self.wanted[0], (self.served or self.wanted)[0]
        return new == old or (new in self.working and (old in self.wanted or self.is_overlap_over))

    @property
    def is_moving(self) -> bool:
        return not self.has_arrived and self.served[0] in self.working


@dataclass(frozen=True)
class IssuerProgress:
    requested: Collection[str] = ()
    """The domains of the live Certificate."""
    has_failed: bool = False
    issued: Collection[str] = ()
    """The domains that the issued Secret is usable for."""
    copied: Collection[str] = ()
    """The same for our copy."""
    is_overdue: bool = False
    """Our copy is served, and should have been renewed by now."""


def unique(domains: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(domains))


def usable_for(secret: Object | None, domains: Iterable[str], now: datetime) -> tuple[str, ...]:
    return tuple(each for each in domains if check_secret(secret, names.gateway_host(each), now).is_usable)


def domains_to_request(domains: Domains, progress: IssuerProgress) -> tuple[str, ...]:
    """The domains to request. An issuer signs all or none, so a new one must not block a renewal."""
    new, needed = domains.wanted[0], domains.needed
    if not domains.is_moving:
        return domains.wanted if new in domains.working and not progress.is_overdue else needed
    both = unique([*domains.working, new])
    if refuses_old_name(domains, progress):
        return needed
    if new in progress.issued:
        return both
    if progress.is_overdue:
        return domains.working
    # After a failure, asking without the old name shows whether that was the cause.
    has_failed = progress.has_failed and set(progress.requested) == set(both)
    return needed if has_failed or set(progress.requested) == set(needed) else both


def refuses_old_name(domains: Domains, progress: IssuerProgress) -> bool:
    """The issuer has signed the new name alone, and then failed to sign it together with the old one."""
    needed, both = set(domains.needed), {*domains.working, domains.wanted[0]}
    has_failed = progress.has_failed and set(progress.requested) == both
    is_copied = needed <= set(progress.copied) and not both <= set(progress.copied)
    is_issued = needed <= set(progress.issued) and not both <= set(progress.issued)
    return domains.is_moving and (is_copied or (has_failed and is_issued))


def domains_to_serve(domains: Domains, stored: Collection[str], planned: Collection[str]) -> tuple[str, ...]:
    """`stored` and `planned` are what the Gateway's next Secret is usable for, before and after this pass."""
    new = domains.wanted[0]
    if not planned:
        # No host works, so none needs an overlap. The hosts stay if the Secret is only being replaced.
        return unique([new, *(each for each in domains.wanted if each in domains.served)])
    covered = [each for each in domains.wanted if each in planned and each in {*stored, *domains.served}]
    must_wait = domains.is_moving and domains.served[0] in planned
    return unique([domains.served[0] if must_wait else new, *covered])


def end_of_overlap(domains: Domains, earlier: datetime | None, now: datetime) -> datetime | None:
    """It begins once both names are known to be on the Gateway, and is kept until the move is recorded."""
    new = domains.wanted[0]
    return (earlier or now + OVERLAP) if new in domains.working and new != domains.served[0] else None


def as_written(before: PersistedState, planned: PersistedState, unwritten: Collection[str]) -> PersistedState:
    """The planned state, without the changes to the `unwritten` kinds, which could not be applied."""
    if refs.ISTIO_GATEWAY.name in unwritten:
        planned = planned.with_changes(serving=before.serving)
    elif refs.VIRTUAL_SERVICE.name not in unwritten or set(planned.domains) <= set(before.domains):
        return planned
    return planned.with_domains(before.domains or planned.domains[:1])
