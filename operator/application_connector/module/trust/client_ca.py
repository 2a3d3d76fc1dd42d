"""The client CA that Istio finds by the server Secret's name. It is users' data, and we never change it."""

from collections.abc import Iterable
from datetime import datetime

from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason, State
from application_connector.errors import when
from application_connector.kube.objects import Object, Ref, dig
from application_connector.module import refs
from application_connector.module.conditions import Condition, fine, warning
from application_connector.module.facts import Secrets
from application_connector.pki.chain import is_readable
from application_connector.pki.tls_secrets import key_pair
from application_connector.pki.trust import ClientCA, ca_data, read_ca

_TYPE = ConditionType.CLIENT_CA


def ca_secret(credential: str, secrets: Secrets) -> str:
    """Istio reads NAME-cacert, and only if that does not exist the CA inside NAME."""
    name = names.client_ca_secret(credential)
    return credential if secrets[name] is None else name


def carry_over(old: str, new: str, secrets: Secrets) -> Object | Condition | None:
    """How a switch keeps the client CA: a Secret to create, a condition if a person must act, or None."""
    source, destination = ca_secret(old, secrets), ca_secret(new, secrets)
    before, after = (
        [b"".join(text.split()) for text in ca_data(secrets[each])] for each in (source, destination)
    )
    # A Gateway that never had a key pair or a CA has no clients yet.
    if before == after or not (any(before) or key_pair(secrets[old])):
        return None
    old_ca, new_ca = names.client_ca_secret(old), names.client_ca_secret(new)
    if any(before) and source == old_ca and destination == new:
        return refs.istio_secret(new_ca).new(type="Opaque", data=dig(secrets[source], "data"))

    if source == old_ca and any(before):
        remedy = f"delete {new_ca} to have {old_ca} copied, or give both the same CA and revocation list"
    elif destination == new:
        remedy = f"put the CA that you want under the key cacert of {old_ca}, and it will be copied"
    else:
        remedy = f"give {old_ca} and {new_ca} the same CA under the key cacert"
    today, then = (
        f"the CA in {name}" if any(data) else "no CA"
        for name, data in ((source, before), (destination, after))
    )
    message = (
        f"The switch to the Secret {new} waits, because it would change who is trusted from {today} "
        f"to {then} in {names.ISTIO_NAMESPACE}; {remedy}."
    )
    return warning(_TYPE, Reason.CLIENT_CA_CONFLICT, message)


def client_ca_condition(credential: str, secrets: Secrets, now: datetime) -> Condition:
    """For a module without a trust bundle."""
    ref, source = refs.istio_secret(names.client_ca_secret(credential)), ca_secret(credential, secrets)
    has_ca = any(ca_data(secrets[source]))
    remedy = (
        "run `application-connector client issue`, connect the runtime agent to Compass, or put your own CA "
        "under the key cacert"
    )
    if has_ca and source == credential:
        problem = (
            f"{ref} does not exist, so Istio trusts every client certificate from the CA inside {credential}"
        )
    elif not has_ca:
        lack = "does not exist" if source == credential else "has no key cacert"
        problem = f"{ref} {lack}, so a new ingress pod trusts no client, and a running one keeps its last CA"
        remedy = f"to withdraw that CA, replace it. To let clients in, {remedy}"
    elif (ca := _as_envoy_reads(ref, secrets[source], now)).problem:
        # Envoy rejects a CA that it cannot read, and without a bundle we cannot filter that out.
        return invalid_ca(ca, "a new ingress pod refuses its clients, and a running one may keep its last CA")
    else:
        message = f"Client certificates are checked against the CA in {ref}."
        return expiring_ca([ca], now) or fine(_TYPE, message)
    return Condition(_TYPE, False, Reason.CLIENT_CA_MISSING, f"{problem}; {remedy}.")


def _as_envoy_reads(ref: Ref, secret: Object | None, now: datetime) -> ClientCA:
    """Without a bundle Envoy gets the text as it is, and its parser is stricter than `read_ca`."""
    ca = read_ca(ref, secret, now)
    if ca.problem or is_readable(ca_data(secret)[0]):
        return ca
    problem = "holds a certificate that is cut off, or has other characters on its first line"
    return ClientCA(ref, problem=problem)


def invalid_ca(ca: ClientCA, effect: str = "its clients are refused") -> Condition:
    message = f"{ca.secret} {ca.problem}, so {effect}; give it a valid CA under the key cacert."
    return warning(_TYPE, Reason.CLIENT_CA_INVALID, message)


def expiring_ca(cas: Iterable[ClientCA], now: datetime) -> Condition | None:
    for ca in cas:
        if ca.validity and now >= ca.validity.warn_at:
            what = "A CA or revocation list" if ca.crl else "A CA"
            message = (
                f"{what} in {ca.secret} expires on {when(ca.validity.not_after)}; replace it before then."
            )
            return Condition(_TYPE, True, Reason.EXPIRING, message, State.WARNING)
    return None
