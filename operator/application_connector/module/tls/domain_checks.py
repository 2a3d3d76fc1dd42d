"""The rules behind DomainReady while the Istio Gateway does not serve the wanted domains. No I/O."""

from application_connector.api import names
from application_connector.api.reasons import CertificateSource, ConditionType, Reason, State
from application_connector.errors import listing, when
from application_connector.module import refs
from application_connector.module.conditions import Condition, waiting, warning
from application_connector.module.tls.inputs import TLSInput
from application_connector.pki.tls_secrets import Leaf

_TYPE = ConditionType.DOMAIN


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
        return waiting(_TYPE, Reason.DOMAIN_MOVING, f"Taking {_hosts(leaving)} off the Gateway.")
    return None


def _moving(inputs: TLSInput, serving: tuple[str, ...], leaf: Leaf, cause: Condition | None) -> Condition:
    old, new = names.gateway_host(serving[0]), inputs.target.host
    if leaf.covers(new):
        return waiting(_TYPE, Reason.DOMAIN_MOVING, f"Moving from {old}, which still serves, to {new}.")
    message = (
        f"The move to {new} waits for its certificate, and {old} serves meanwhile with one that ends on "
        f"{when(leaf.not_after)}. {_why(inputs, cause)}"
    )
    if cause:
        return Condition(_TYPE, False, cause.reason, message, cause.state)
    return waiting(_TYPE, Reason.DOMAIN_MOVING, message)


def _not_covered(inputs: TLSInput, absent: list[str], leaf: Leaf, cause: Condition | None) -> Condition:
    message, target = f"The Gateway does not serve {_hosts(absent)} of spec.additionalDomains", inputs.target
    if cause or target.is_issued_for_us:
        is_coming = not inputs.is_overdue and (cause is None or cause.state == State.PROCESSING)
        return (waiting if is_coming else warning)(
            _TYPE, Reason.DOMAIN_NOT_COVERED, f"{message} yet. {_why(inputs, cause)}"
        )
    is_named = target.source == CertificateSource.SECRET
    remedy = "add the name to that certificate" if is_named else "set spec.tls to another source"
    message += (
        f", since the certificate in {refs.istio_secret(target.secret_name)} is for "
        f"{listing(list(leaf.hosts))}; {remedy}, or remove the domain."
    )
    return warning(_TYPE, Reason.DOMAIN_NOT_COVERED, message)


def _why(inputs: TLSInput, cause: Condition | None) -> str:
    first = "The served certificate is near its end, so it is renewed first. " if inputs.is_overdue else ""
    return first + (cause.message if cause else "A new certificate is on its way.")


def _hosts(domains: list[str]) -> str:
    return listing(list(map(names.gateway_host, domains)), most=10)
