"""The CA of client certificates. It is users' data: copied at a switch, and otherwise only read."""

from collections.abc import Mapping

from application_connector import refs
from application_connector.api import names
from application_connector.api.reasons import ConditionType, Reason
from application_connector.kube.objects import Object
from application_connector.lifecycle.conditions import Condition, fine, warning
from application_connector.lifecycle.tls.secrets import ca_of

Secrets = Mapping[str, Object | None]
"""In istio-system, by name."""


def carry_over(old: str, new: str, secrets: Secrets, agent_may_run: bool) -> Object | Condition | None:
    """What a switch of credential names needs first: a Secret to be created, a person, or nothing."""
    old_name, new_name = names.client_ca_secret(old), names.client_ca_secret(new)
    ours, theirs = secrets[old_name], secrets[new_name]
    if ours is None or not ca_of(ours) or ca_of(ours) == ca_of(theirs):
        return None
    if theirs is None:
        return refs.istio_secret(new_name).new(type="Opaque", data=ours["data"])
    if ca_of(theirs) and not agent_may_run:
        return None
    return warning(
        ConditionType.CLIENT_CA,
        Reason.CLIENT_CA_CONFLICT,
        f"The switch to the Secret {new} waits, because {refs.istio_secret(new_name)} does not hold the "
        f"client CA that is in use; delete it to have {old_name} copied, or give both the same CA.",
    )


def client_ca_condition(credential: str, secrets: Secrets) -> Condition:
    name = names.client_ca_secret(credential)
    ref = refs.istio_secret(name)
    if ca_of(secrets[name]):
        return fine(ConditionType.CLIENT_CA, f"Client certificates are checked against the CA in {ref}.")
    if secrets[name] is not None:
        problem = f"{ref} has no key cacert, so Istio trusts no client certificate"
    elif ca_of(secrets[credential]):
        problem = (
            f"{ref} does not exist, so Istio trusts every client certificate from the CA inside {credential}"
        )
    else:
        problem = f"{ref} does not exist, so Istio trusts no client certificate"
    remedy = (
        "the runtime agent writes it once it is connected to Compass, or put your own CA under the key cacert"
    )
    return Condition(ConditionType.CLIENT_CA, False, Reason.CLIENT_CA_MISSING, f"{problem}; {remedy}.")
