"""The eventing publisher, to which the validator forwards each event."""

import re

from application_connector.api import names
from application_connector.commands.diagnose.context import CheckContext
from application_connector.commands.shared.findings import Findings, needs, note, ok, problem
from application_connector.kube import kinds
from application_connector.kube.objects import Object, Ref, containers, dig
from application_connector.module import refs

_FLAG = "--eventingPublisherHost="
_FIELD = "spec.appConnValidator.eventingPublisherHost"
_IN_CLUSTER = re.compile(
    r"(?P<name>[a-z0-9-]+)(\.(?P<namespace>[a-z0-9-]+)(\.svc(\.[a-z0-9.-]+)?)?)?(:(?P<port>[0-9]{1,5}))?"
)


async def check_publisher(context: CheckContext) -> Findings:
    host = await _host(context)
    if host is None:
        yield needs("the validator")
        return
    if not (address := _address(host)):
        yield note(f"Events go to {host}, which is no Service of this cluster and is not checked")
        return

    ref, port = address
    service = await context.reader.get(ref)
    if service is None:
        missing = problem(
            f"Events go to {ref}, which does not exist", f"install Kyma's Eventing module, or set {_FIELD}"
        )
        yield missing if await context.is_in_use() else note(missing.message)
    elif service["spec"].get("type") == "ExternalName":
        yield note(f"Events go to {ref}, which points out of this cluster and is not checked")
    elif port not in [each["port"] for each in service["spec"].get("ports", [])]:
        yield problem(
            f"Events go to port {port} of {ref}, which has no such port", f"add its port to {_FIELD}"
        )
    elif not any(map(_has_ready_endpoint, await _endpoint_slices(context, ref))):
        yield problem(
            f"Events go to {ref}, which has no ready pod",
            f"see `kubectl -n {ref.namespace} describe service {ref.name}`, and fix its pods",
        )
    else:
        yield ok(f"Events go to {ref}, which has a ready pod")


async def publisher_objects(context: CheckContext) -> list[Object]:
    address = _address(await _host(context) or "")
    service = await context.reader.get(address[0]) if address else None
    return [service, *await _endpoint_slices(context, Ref.of(service))] if service else []


async def _host(context: CheckContext) -> str | None:
    """As the validator has it, whatever the spec or a patch says. Of two flags, the last counts."""
    validator = await context.reader.get(refs.VALIDATOR)
    arguments: list[str] = [word for each in containers(validator) for word in each.get("args", [])]
    return next((word.removeprefix(_FLAG) for word in reversed(arguments) if word.startswith(_FLAG)), None)


def _address(host: str) -> tuple[Ref, int] | None:
    if not (match := _IN_CLUSTER.fullmatch(host.lower())):
        return None
    return kinds.SERVICE.named(match["name"], match["namespace"] or names.NAMESPACE), int(match["port"] or 80)


async def _endpoint_slices(context: CheckContext, service: Ref) -> list[Object]:
    labels = f"kubernetes.io/service-name={service.name}"
    return await context.reader.list(kinds.ENDPOINT_SLICE, service.namespace, labels=labels)


def _has_ready_endpoint(slice_: Object) -> bool:
    return any(dig(each, "conditions", "ready", default=True) for each in slice_.get("endpoints") or [])
