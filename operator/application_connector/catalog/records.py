"""An Application's records. They are built up field by field, so no Secret name or target URL gets in."""

from application_connector import refs
from application_connector.api import names
from application_connector.api.routing import API, ENTRY_PORT, SERVICE_PORT, apis_of, normalise, routes
from application_connector.fleet import names as fleet
from application_connector.kube.objects import Object, dig

SCHEMAS = ("api", "application", "event")
_GATEWAY = f"http://{names.GATEWAY}.{names.NAMESPACE}.svc.cluster.local"
_AUTH_TYPES = ("Basic", "OAuth", "OAuthWithCert", "CertificateGen")


def records_of(application: Object) -> list[Object]:
    """Sorted by schema and name."""
    name, spec = application["metadata"]["name"], application.get("spec") or {}
    common = {"application": name, "origin": _origin(application)}
    about = {"displayName": spec.get("displayName") or "", "description": spec.get("description") or ""}
    records = [{"schema": "application", "name": name} | common | about]

    apis = apis_of(application)
    matches = {port: routes(apis, port) for port in (SERVICE_PORT, ENTRY_PORT)}
    records += [_entry("api", api.service, api.entry) | common | _access(api, matches) for api in apis]
    for service in spec.get("services") or []:
        events = [entry for entry in service.get("entries") or [] if entry.get("type") == "Events"]
        records += [_entry("event", service, entry) | common for entry in events]
    return sorted(records, key=lambda record: (record["schema"], record["name"]))


def _entry(schema: str, service: Object, entry: Object) -> Object:
    title = service.get("displayName") or ""
    return {
        "schema": schema,
        "name": entry.get("name") or title,
        "service": title,
        "description": service.get("description") or "",
    }


def _access(api: API, matches: dict[int, dict[str, list[API]]]) -> Object:
    # The CRD takes any text for the type, so only a known one is repeated.
    written = dig(api.entry, "credentials", "type")
    auth = written if written in _AUTH_TYPES else "Unknown" if written else "None"
    for port, by_path in matches.items():
        if (path := api.path(port)) and len(by_path[path]) == 1:
            return {"gatewayUrl": f"{_GATEWAY}:{port}{path}", "authType": auth, "problems": []}
    return {"gatewayUrl": None, "authType": auth, "problems": [_why_unreachable(api)]}


def _why_unreachable(api: API) -> str:
    if not normalise(api.service.get("displayName") or ""):
        return "The service's displayName has no ASCII letter or digit, so no path names it; give it one."
    shared = f"Several APIs share the path {api.path(SERVICE_PORT)}"
    if path := api.path(ENTRY_PORT):
        return f"{shared}, and {path} too; give their services or entries names that differ once normalised."
    return f"{shared}, and this entry has no name that tells it apart; give it one, or rename its service."


def _origin(application: Object) -> str:
    if refs.is_from_compass(application):
        return "Compass"
    is_synced = fleet.has_label(application, fleet.SYNCED_LABEL) and not fleet.is_kept_local(application)
    return "Fleet" if is_synced else "Local"
