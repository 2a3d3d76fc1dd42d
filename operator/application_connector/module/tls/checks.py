"""The rules behind CertificateReady and DomainReady. Each check names one problem, and the first wins."""

from application_connector.api import names
from application_connector.api.reasons import CertificateSource, ConditionType, Reason, State
from application_connector.errors import listing, when
from application_connector.module import refs
from application_connector.module.conditions import Condition, failed, fine, waiting, warning
from application_connector.module.tls.inputs import TLSInput
from application_connector.pki.tls_secrets import Leaf, SecretStatus, is_signed_by_another_key, key_id

_TYPE = ConditionType.CERTIFICATE
_CERTIFICATE = f"Certificate {names.ISTIO_NAMESPACE}/{names.CERTIFICATE}"
_DOMAIN = ConditionType.DOMAIN


def source_problem(inputs: TLSInput) -> Condition | None:
    """Why the wanted source has no certificate for us yet."""
    if not inputs.target.is_issued_for_us:
        return inputs.obstacle or secret_is_unusable(inputs)
    return (
        inputs.obstacle
        or issuance_has_failed(inputs)
        or issued_certificate_has_expired(inputs)
        or is_issued_by_the_lost_key(inputs)
        or issued_certificate_is_invalid(inputs)
        or is_not_issued_yet(inputs)
    )


def served_condition(inputs: TLSInput, name: str, served: SecretStatus) -> Condition:
    """For the Secret that the Gateway has, which may not be the wanted one yet."""
    if problem := served_is_unusable(inputs, name, served):
        return problem
    assert served.leaf is not None
    message = f"{refs.istio_secret(name)} covers {inputs.target.host} until {when(served.leaf.not_after)}."
    return ca_was_replaced(inputs) or served_is_expiring(inputs, name, served.leaf) or fine(_TYPE, message)


def secret_is_unusable(inputs: TLSInput) -> Condition | None:
    target, secret = inputs.target, inputs.check(inputs.target.secret_name)
    if secret.reason is None:
        return None
    is_named = target.source == CertificateSource.SECRET
    remedy = "correct spec.tls.secretName" if is_named else "set spec.tls to another source"
    problem = f"{refs.istio_secret(target.secret_name)} {secret.problem}"
    hosts = listing(list(map(names.gateway_host, inputs.domains.needed)))
    return failed(_TYPE, secret.reason, f"{problem}; give it a key pair for {hosts}, or {remedy}.")


def issuance_has_failed(inputs: TLSInput) -> Condition | None:
    if not inputs.issuance.has_failed:
        return None
    problem = f"Issuing the {inputs.target.source} {_CERTIFICATE} failed{_issuer_message(inputs)}"
    remedy = "fix its issuer, or set spec.tls to another source"
    return failed(_TYPE, Reason.ISSUANCE_FAILED, f"{problem}; {remedy}.")


def issued_certificate_has_expired(inputs: TLSInput) -> Condition | None:
    issued = inputs.check(names.ISSUED_SECRET)
    if issued.reason != Reason.EXPIRED:
        return None
    remedy = f"see why the {inputs.target.source} {_CERTIFICATE} is not renewed{_issuer_message(inputs)}"
    return failed(_TYPE, Reason.EXPIRED, f"{refs.ISSUED_SECRET} {issued.problem}; {remedy}.")


def issued_certificate_is_invalid(inputs: TLSInput) -> Condition | None:
    """The issuer considers that Secret valid and will not replace it, so waiting would not help."""
    issued = inputs.check(names.ISSUED_SECRET)
    if not inputs.issuance.is_ready or issued.reason != Reason.SECRET_INVALID:
        return None
    remedy = f"fix the issuer of the {inputs.target.source} {_CERTIFICATE}, then delete that Secret"
    return failed(_TYPE, Reason.SECRET_INVALID, f"{refs.ISSUED_SECRET} {issued.problem}; {remedy}.")


def is_issued_by_the_lost_key(inputs: TLSInput) -> Condition | None:
    if not (inputs.own_ca and is_signed_by_another_key(inputs.secrets[names.ISSUED_SECRET], inputs.own_ca)):
        return None
    message = f"Issuing the {_CERTIFICATE} again, under the new key of {refs.OWN_CA}."
    return waiting(_TYPE, Reason.ISSUING, message)


def is_not_issued_yet(inputs: TLSInput) -> Condition | None:
    issued = inputs.check(names.ISSUED_SECRET)
    if inputs.issuance.is_ready and issued.is_usable:
        return None
    why = _issuer_message(inputs)
    if inputs.issuance.is_ready and not inputs.is_overdue:
        why = f" (it is reported ready, but {refs.ISSUED_SECRET} {issued.problem})"
    message = f"Waiting for the {inputs.target.source} {_CERTIFICATE} to be issued{why}."
    return waiting(_TYPE, Reason.ISSUING, message)


def served_is_unusable(inputs: TLSInput, name: str, served: SecretStatus) -> Condition | None:
    if served.reason is None:
        return None
    if name != inputs.target.secret_name:
        remedy = "the switch away from it waits, so see ClientCAReady"
    elif name == names.SERVED_SECRET:
        remedy = "the operator replaces it only while the spec is valid and not suspended"
    else:
        return secret_is_unusable(inputs)
    return failed(_TYPE, served.reason, f"{refs.istio_secret(name)} {served.problem}; {remedy}.")


def served_is_expiring(inputs: TLSInput, name: str, leaf: Leaf) -> Condition | None:
    if inputs.now < leaf.warn_at:
        return None
    if ca := leaf.ending_ca:
        remedy = f"that is when {ca} ends, so have it issued under a CA that lasts longer"
    elif name == names.SERVED_SECRET:
        remedy = f"see why the {_CERTIFICATE} is not renewed{_issuer_message(inputs)}"
    else:
        remedy = "renew it before then"
    message = f"The certificate in {refs.istio_secret(name)} expires on {when(leaf.not_after)}; {remedy}."
    return Condition(_TYPE, True, Reason.EXPIRING, message, State.WARNING)


def ca_was_replaced(inputs: TLSInput) -> Condition | None:
    if inputs.replaced_ca is None:
        return None
    message = (
        f"{refs.OWN_CA} has a new key, so external systems that trust the old CA refuse "
        f"{inputs.target.host}; give ca.crt of {refs.ISSUED_SECRET} to the owner of each connected system, "
        f"then annotate the {names.KIND} "
        f"with {names.ACCEPT_CA_ANNOTATION}={key_id(inputs.replaced_ca)}."
    )
    return Condition(_TYPE, True, Reason.CA_REPLACED, message, State.WARNING)


def _issuer_message(inputs: TLSInput) -> str:
    return f" ({inputs.issuance.message.rstrip('.')})" if inputs.issuance.message else ""


def domain_condition(
    inputs: TLSInput, serving: tuple[str, ...], leaf: Leaf | None, cause: Condition | None
) -> Condition | None:
    """For the Gateway's next domains and certificate. CertificateReady reports an unusable one.

    `cause` is why that is not the wanted certificate.
    """
    domains = inputs.domains
    if leaf and serving[0] != domains.wanted[0]:
        return _moving(inputs, serving, leaf, cause)
    absent = [each for each in domains.wanted if each not in serving]
    if absent and leaf:
        return _not_covered(inputs, absent, leaf, cause)
    if leaving := [each for each in domains.served if each not in serving]:
        return waiting(_DOMAIN, Reason.DOMAIN_MOVING, f"Taking {_hosts(leaving)} off the Gateway.")
    return None


def _moving(inputs: TLSInput, serving: tuple[str, ...], leaf: Leaf, cause: Condition | None) -> Condition:
    old, new = names.gateway_host(serving[0]), inputs.target.host
    if leaf.covers(new):
        return waiting(_DOMAIN, Reason.DOMAIN_MOVING, f"Moving from {old}, which still serves, to {new}.")
    message = (
        f"The move to {new} waits for its certificate, and {old} serves meanwhile with one that ends on "
        f"{when(leaf.not_after)}. {_why(inputs, cause)}"
    )
    if cause:
        return Condition(_DOMAIN, False, cause.reason, message, cause.state)
    return waiting(_DOMAIN, Reason.DOMAIN_MOVING, message)


def _not_covered(inputs: TLSInput, absent: list[str], leaf: Leaf, cause: Condition | None) -> Condition:
    message, target = f"The Gateway does not serve {_hosts(absent)} of spec.additionalDomains", inputs.target
    if cause or target.is_issued_for_us:
        is_coming = not inputs.is_overdue and (cause is None or cause.state == State.PROCESSING)
        report = waiting if is_coming else warning
        return report(_DOMAIN, Reason.DOMAIN_NOT_COVERED, f"{message} yet. {_why(inputs, cause)}")
    is_named = target.source == CertificateSource.SECRET
    remedy = "add the name to that certificate" if is_named else "set spec.tls to another source"
    message += (
        f", since the certificate in {refs.istio_secret(target.secret_name)} is for "
        f"{listing(list(leaf.hosts))}; {remedy}, or remove the domain."
    )
    return warning(_DOMAIN, Reason.DOMAIN_NOT_COVERED, message)


def _why(inputs: TLSInput, cause: Condition | None) -> str:
    first = "The served certificate is near its end, so it is renewed first. " if inputs.is_overdue else ""
    return first + (cause.message if cause else "A new certificate is on its way.")


def _hosts(domains: list[str]) -> str:
    return listing(list(map(names.gateway_host, domains)), most=10)
