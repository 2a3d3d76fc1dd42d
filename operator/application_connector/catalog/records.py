"""An Application's records. They are built up field by field, so no Secret name or target URL gets in."""

from application_connector.api import names
from application_connector.applications.routing import API, CREDENTIAL_KEYS, apis_of, reachable
from application_connector.fleet import names as fleet
from application_connector.kube.objects import Object, dig
from application_connector.module import refs

SCHEMAS = ("api", "application", "event")
_GATEWAY = f"http://{names.GATEWAY}.{names.NAMESPACE}.svc.cluster.local"


def records_of(application: Object, domain: str = "") -> list[Object]:
    """Sorted by schema and name."""
    name, spec = application["metadata"]["name"], application.get("spec") or {}
    common = {"application": name, "origin": _origin(application)}
    events = {"eventsUrl": f"https://{names.gateway_host(domain)}/{name}/events" if domain else None}
    about = {"displayName": spec.get("displayName") or "", "description": spec.get("description") or ""}
    records = [{"schema": "application", "name": name} | common | about | events]

    apis = apis_of(application)
    addresses = reachable(apis)
    records += [
        _entry("api", api.service, api.entry, api.field) | common | _access(api, addresses.get(api.field))
        for api in apis
    ]
    records += [
        _entry("event", service, entry, f"spec.services[{i}].entries[{j}]") | common | events
        for i, service in enumerate(spec.get("services") or [])
        for j, entry in enumerate(service.get("entries") or [])
        if entry.get("type") == "Events"
    ]
    return sorted(records, key=lambda record: (record["schema"], record["name"]))


def _entry(schema: str, service: Object, entry: Object, field: str) -> Object:
    title = service.get("displayName") or ""
    return {
        "schema": schema,
        "name": entry.get("name") or title,
        "service": title,
        "description": service.get("description") or "",
        "field": field,
    }


def _access(api: API, address: tuple[int, str] | None) -> Object:
    # The CRD takes any text for the type, so only a known one is repeated.
    written = dig(api.entry, "credentials", "type")
    return {
        "gatewayUrl": f"{_GATEWAY}:{address[0]}{address[1]}" if address else None,
        "authType": written if written in CREDENTIAL_KEYS else "Unknown" if written else "None",
    }


def _origin(application: Object) -> str:
    if refs.is_from_compass(application):
        return "Compass"
    is_synced = fleet.has_label(application, fleet.SYNCED_LABEL) and not fleet.is_kept_local(application)
    return "Fleet" if is_synced else "Local"
