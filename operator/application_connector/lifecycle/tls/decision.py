"""From the Secrets as they are: what the Istio Gateway serves next, and what to say of it. No I/O."""

from dataclasses import dataclass, field
from datetime import datetime

from application_connector import refs
from application_connector.api import names
from application_connector.api.reasons import CertificateSource, ConditionType, Reason, State
from application_connector.errors import sentence
from application_connector.kube.objects import Object, Ref
from application_connector.lifecycle.conditions import Condition, failed, fine, waiting
from application_connector.lifecycle.inventory import Choice, Serving
from application_connector.lifecycle.tls.issuance import Issuance
from application_connector.lifecycle.tls.secrets import Leaf, Verdict, judge_secret, key_pair, when
from application_connector.lifecycle.tls.source import ServerSecret
from application_connector.lifecycle.trust.client_ca import Secrets, carry_over, judge_client_ca

_CERTIFICATE = ConditionType.CERTIFICATE


@dataclass(frozen=True)
class TLSPlan:
    serving: Serving
    choice: Choice | None
    conditions: list[Condition]
    objects: list[Object] = field(default_factory=list)
    client_ca_copy: Object | None = None
    """To be created before anything is applied."""
    leaf: Leaf | None = None
    """The certificate that is served."""
    is_settled: bool = False
    """No switch is under way, so what another source left behind may go."""


@dataclass(frozen=True)
class Situation:
    target: ServerSecret
    current: Serving | None
    host: str
    secrets: Secrets
    issuance: Issuance
    agent_may_run: bool
    now: datetime
    obstacle: Condition | None = None
    """Why the target cannot be had at all."""

    def verdict(self, name: str) -> Verdict:
        return judge_secret(self.secrets[name], self.host, self.now)


def secrets_that_matter(target: ServerSecret, current: Serving | None) -> set[str]:
    credentials = {target.secret_name, (current or target).secret_name}
    issued = {names.ISSUED_SECRET} if names.SERVED_SECRET in credentials else set()
    return credentials | set(map(names.client_ca_secret, credentials)) | issued


def decide(situation: Situation, certificates: list[Object], choice: Choice | None) -> TLSPlan:
    target = situation.target
    copy = _served_copy(situation)
    problem = situation.obstacle or _problem_with_target(situation)
    credential, first = _next_credential(situation, problem, copy)
    # For as long as a switch away from it waits, our copy is still renewed and healed.
    if names.SERVED_SECRET not in (credential, target.secret_name):
        copy = None

    has_arrived = problem is None and credential == target.secret_name
    source = target.source if has_arrived else _source_meanwhile(situation, credential)
    served = copy if copy and credential == names.SERVED_SECRET else situation.secrets[credential]
    verdict = judge_secret(served, situation.host, situation.now)

    secrets = situation.secrets
    client_ca_copy = first if isinstance(first, dict) else None
    if client_ca_copy:
        secrets = {**secrets, Ref.of(client_ca_copy).name: client_ca_copy}
    conflict = first if isinstance(first, Condition) else None
    return TLSPlan(
        serving=Serving(secret_name=credential, source=source),
        # A fallback that the Gateway was never given must not shut out an issuer that comes back.
        choice=None if target.is_last_resort and credential != target.secret_name else choice,
        conditions=[
            problem or _judge_served(situation, credential, verdict, is_blocked=conflict is not None),
            conflict or judge_client_ca(credential, secrets),
        ],
        objects=[*certificates, *([copy] if copy else [])],
        client_ca_copy=client_ca_copy,
        leaf=verdict.leaf,
        is_settled=has_arrived,
    )


def _served_copy(situation: Situation) -> Object | None:
    """Only the key pair: with the issuer's `ca.crt` beside it, Istio would trust that CA for clients too."""
    is_wanted = situation.target.is_issued_for_us
    if names.SERVED_SECRET not in situation.secrets:
        return None
    copy, issued = situation.verdict(names.SERVED_SECRET), situation.verdict(names.ISSUED_SECRET)
    # What lies in the issued Secret may be from an earlier request until the Certificate is ready.
    may_follow = situation.issuance.is_ready or not is_wanted or not copy.is_usable
    if issued.is_usable and may_follow:
        origin = names.ISSUED_SECRET
    elif copy.leaf:
        origin = names.SERVED_SECRET
    else:
        return None
    data = key_pair(situation.secrets[origin])
    return refs.istio_secret(names.SERVED_SECRET).new(names.OWNER_LABELS, type="kubernetes.io/tls", data=data)


def _problem_with_target(situation: Situation) -> Condition | None:
    target, issuance = situation.target, situation.issuance
    if not target.is_issued_for_us:
        verdict = situation.verdict(target.secret_name)
        if verdict.reason is None:
            return None
        is_given = target.source == CertificateSource.SECRET
        remedy = "correct spec.tls.secretName" if is_given else "set spec.tls to another source"
        message = f"{refs.istio_secret(target.secret_name)} {verdict.problem}"
        return failed(
            _CERTIFICATE, verdict.reason, f"{message}; give it a key pair for {situation.host}, or {remedy}."
        )

    issued = situation.verdict(names.ISSUED_SECRET)
    if issuance.is_ready and issued.is_usable:
        return None
    certificate = f"the {target.source} Certificate {names.ISTIO_NAMESPACE}/{names.CERTIFICATE}"
    said = _in_brackets(issuance.message)
    if issuance.has_failed:
        message = f"Issuing {certificate} failed{said}; mend its issuer, or set spec.tls to another source."
        return failed(_CERTIFICATE, Reason.ISSUANCE_FAILED, message)
    if issued.reason == Reason.EXPIRED:
        message = (
            f"{refs.istio_secret(names.ISSUED_SECRET)} {issued.problem}; see why {certificate} is not renewed"
        )
        return failed(_CERTIFICATE, Reason.EXPIRED, sentence(message + said))
    if issuance.is_ready:
        said = f" (it is reported ready, but {refs.istio_secret(names.ISSUED_SECRET)} {issued.problem})"
    return waiting(_CERTIFICATE, Reason.ISSUING, f"Waiting for {certificate} to be issued{said}.")


def _next_credential(
    situation: Situation, problem: Condition | None, copy: Object | None
) -> tuple[str, Object | Condition | None]:
    """The Secret that the Gateway names next, and what has to come first."""
    new = situation.target.secret_name
    old = situation.current.secret_name if situation.current else new
    if old == new:
        return new, None
    is_ready = problem is None and situation.verdict(new).is_usable
    has_key_pair = situation.verdict(old).leaf or (old == names.SERVED_SECRET and copy)
    if not is_ready and (situation.obstacle or has_key_pair):
        return old, None
    first = carry_over(old, new, situation.secrets, situation.agent_may_run)
    return (old if isinstance(first, Condition) else new), first


def _source_meanwhile(situation: Situation, credential: str) -> CertificateSource | None:
    current = situation.current
    if current and current.secret_name == credential and current.source:
        return current.source
    is_targets = credential == situation.target.secret_name and not situation.obstacle
    return situation.target.source if is_targets else None


def _judge_served(situation: Situation, credential: str, verdict: Verdict, is_blocked: bool) -> Condition:
    """For a target that is in order, which the Gateway may not have been given yet."""
    secret = refs.istio_secret(credential)
    if credential != situation.target.secret_name:
        if not is_blocked:
            return waiting(_CERTIFICATE, Reason.ISSUING, f"Copying the certificate to {names.SERVED_SECRET}.")
        if verdict.reason:
            message = f"{secret} {verdict.problem}, and the switch away from it waits; see ClientCAReady."
            return failed(_CERTIFICATE, verdict.reason, message)
    leaf = verdict.leaf
    assert leaf is not None
    if situation.now >= leaf.warn_at:
        remedy = "renew it before then"
        if credential == names.SERVED_SECRET:
            certificate = f"the Certificate {names.ISTIO_NAMESPACE}/{names.CERTIFICATE}"
            remedy = f"see why {certificate} is not renewed{_in_brackets(situation.issuance.message)}"
        message = f"The certificate in {secret} expires on {when(leaf.not_after)}; {remedy}."
        return Condition(_CERTIFICATE, True, Reason.EXPIRING, message, State.WARNING)
    return fine(_CERTIFICATE, f"{secret} covers {situation.host} until {when(leaf.not_after)}.")


def _in_brackets(words: str) -> str:
    return f" ({words.rstrip('.')})" if words else ""
