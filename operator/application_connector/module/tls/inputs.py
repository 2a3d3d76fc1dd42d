"""Which objects the certificate rules need, and those objects gathered into one input. No I/O."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from application_connector.api import names
from application_connector.api.spec import Spec
from application_connector.kube.objects import Object, Ref, dig
from application_connector.module import refs
from application_connector.module.conditions import Condition
from application_connector.module.facts import Facts, Live, Secrets, Unknown
from application_connector.module.inventory import Inventory, PersistedState, Serving
from application_connector.module.tls.domains import Domains, IssuerProgress, usable_for
from application_connector.module.tls.issuance import Issuance, issuance_of, issuers_named, requested_domains
from application_connector.module.tls.source import ServerSecret, find_source, last_served
from application_connector.pki.tls_secrets import SecretStatus, check_secret, key_pair
from application_connector.render.certificates import certificate_objects

# A pass asks several times. The objects are shared: copy one to change it.
_certificate_objects = lru_cache(maxsize=2)(certificate_objects)


@dataclass(frozen=True)
class TLSInput:
    target: ServerSecret
    current: Serving | None
    secrets: Secrets
    issuance: Issuance
    now: datetime
    domains: Domains
    obstacle: Condition | None = None
    """Why the target source cannot give a certificate."""
    own_ca: Object | None = None
    """The Secret of our own CA, if that signs."""
    replaced_ca: Object | None = None
    """The same, if it has a key that nobody has accepted."""

    is_overdue: bool = False
    """Our copy is served and near its end, so no new name is requested."""
    gives_up_old_name: bool = False
    """Our copy may lose a served name, since the issuer refuses that."""

    def check(self, name: str, domains: tuple[str, ...] = ()) -> SecretStatus:
        return self.check_content(name, self.secrets[name], domains)

    def check_content(self, name: str, secret: Object | None, domains: tuple[str, ...] = ()) -> SecretStatus:
        """For all of the domains, which by default are the needed ones."""
        # Our copy lacks `ca.crt`, which tells when the issuer's root ends.
        issued = self.secrets.get(names.ISSUED_SECRET)
        is_copy = name == names.SERVED_SECRET and key_pair(secret) and key_pair(secret) == key_pair(issued)
        hosts = map(names.gateway_host, domains or self.domains.needed)
        found = [check_secret(issued if is_copy else secret, host, self.now) for host in hosts]
        return next((each for each in found if not each.is_usable), found[0])


def secrets_that_matter(target: ServerSecret, current: Serving | None) -> set[str]:
    credentials = {target.secret_name, (current or target).secret_name}
    issued = {names.ISSUED_SECRET} if names.SERVED_SECRET in credentials else set()
    return credentials | set(map(names.client_ca_secret, credentials)) | issued


def tls_refs(spec: Spec, facts: Facts, state: PersistedState) -> set[Ref]:
    """What must be read before `plan_tls`."""
    target = find_source(spec, facts, state)
    if isinstance(target, Condition):
        return set()
    secrets = set(map(refs.istio_secret, secrets_that_matter(target, state.serving)))
    certificate = requested_certificates(target, spec, facts)[-1:]
    ca = {refs.OWN_CA} if names.OWN_CA in issuers_named(certificate) else set()
    return secrets | ca | set(map(Ref.of, certificate))


def served_refs(live: Live, inventory: Inventory) -> set[Ref]:
    """What must be read before `check_served`, once the inventory's objects are."""
    name = served_secret(live, inventory)
    return {refs.istio_secret(name)} if name else set()


def served_secret(live: Live, inventory: Inventory) -> str | None:
    """The one that the live Istio Gateway names, else the one that we gave it last."""
    gateways = (obj for ref, obj in live.items() if ref.kind == refs.ISTIO_GATEWAY and isinstance(obj, dict))
    last = inventory.state.serving if inventory.objects else None
    return credential_name(next(gateways, None)) or (last.secret_name if last else None)


def credential_name(gateway: Object | None) -> str | None:
    servers = dig(gateway, "spec", "servers", default=[])
    return next(filter(None, (dig(server, "tls", "credentialName") for server in servers)), None)


def requested_certificates(
    target: ServerSecret, spec: Spec, facts: Facts, domains: Collection[str] = ()
) -> list[Object]:
    """The server's Certificate comes last. Empty if the issuer's API is missing."""
    providers = facts.certificate_providers
    if isinstance(providers, Unknown) or target.source not in providers:
        return []
    return _certificate_objects(target.source, spec.tls.issuer_ref, *(domains or [target.domain]))


def gather_domains(
    wanted: tuple[str, ...], state: PersistedState, secrets: Secrets, now: datetime
) -> Domains:
    name = state.serving.secret_name if state.serving else ""
    working = usable_for(secrets.get(name), state.domains, now)
    if not working and name == names.SERVED_SECRET:
        working = usable_for(secrets[names.ISSUED_SECRET], state.domains, now)  # This pass restores our copy.
    is_overlap_over = state.overlap_ends is not None and now >= state.overlap_ends
    return Domains(wanted, state.domains, working, is_overlap_over)


def gather_progress(
    target: ServerSecret,
    spec: Spec,
    facts: Facts,
    state: PersistedState,
    known: Mapping[Ref, Object | None],
    domains: Domains,
    now: datetime,
) -> IssuerProgress:
    if not (certificates := requested_certificates(target, spec, facts)):
        return IssuerProgress()
    requested, copy = requested_domains(known[Ref.of(certificates[-1])]), known[refs.SERVED_SECRET]
    everything, leaf = {*domains.wanted, *domains.served}, check_secret(copy, target.host, now).leaf
    is_served = last_served(spec, state).secret_name == names.SERVED_SECRET
    return IssuerProgress(
        requested=requested,
        has_failed=gather_issuance(requested_certificates(target, spec, facts, requested), known).has_failed,
        issued=usable_for(known[refs.ISSUED_SECRET], everything, now),
        copied=usable_for(copy, everything, now),
        # Renewal does not help if a CA ends first.
        is_overdue=bool(is_served and leaf and not leaf.ending_ca and now >= leaf.warn_at),
    )


def gather_issuance(certificates: list[Object], known: Mapping[Ref, Object | None]) -> Issuance:
    if not certificates:
        return Issuance()
    requests = [obj for ref, obj in known.items() if obj and ref.kind == refs.CERTIFICATE_REQUEST]
    return issuance_of(certificates[-1], known[Ref.of(certificates[-1])], requests)
