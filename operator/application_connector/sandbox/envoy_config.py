"""What istiod would send to an ingress gateway for a Gateway, a VirtualService and Secrets. No I/O.

Tests check the operator against this, so it shares none of the operator's code for reading Secrets.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import quote

from application_connector.api import names
from application_connector.kube.objects import Object, dig
from application_connector.sandbox.workspace import LOOPBACK

LISTENERS = "listeners"
_CA_SUFFIX = "-cacert"
_POD_LABELS = {"app": "istio-ingressgateway", "istio": "ingressgateway"}
_TLS_VERSIONS = {"TLS_AUTO": "TLSv1_2", "TLSV1_2": "TLSv1_2", "TLSV1_3": "TLSv1_3"}
_TLS = "extensions.transport_sockets.tls.v3"


@dataclass
class EnvoyConfig:
    listeners: list[Object] = field(default_factory=list)
    routes: list[Object] = field(default_factory=list)
    secret_names: list[str] = field(default_factory=list)


def file_name(resource: str) -> str:
    """Envoy watches one file for the listeners, and one for each route table and secret."""
    return f"{quote(resource, safe='')}.json"


def bootstrap(folder: str, validator_port: int) -> Object:
    name = _cluster({"host": names.VALIDATOR, "port": {"number": 8080}})
    endpoints = [{"lb_endpoints": [{"endpoint": {"address": _address(validator_port)}}]}]
    validator = {"name": name, "load_assignment": {"cluster_name": name, "endpoints": endpoints}}
    return {
        "node": {"id": "sandbox", "cluster": "istio-ingressgateway"},
        "static_resources": {"clusters": [validator]},
        "dynamic_resources": {"lds_config": _source(folder, LISTENERS)},
        # Istio's limit. Envoy's own is 100.
        "layered_runtime": {
            "layers": [{"name": "istio", "static_layer": {"re2.max_program_size.error_level": 32768}}]
        },
    }


def translate(gateway: Object | None, virtual_service: Object | None, folder: str, port: int) -> EnvoyConfig:
    """Raises ValueError for a setting that is not translated, since ignoring it might let somebody in."""
    config, chains = EnvoyConfig(), []
    if not dig(gateway, "spec", "selector", default={}).items() <= _POD_LABELS.items():
        return config
    for server in dig(gateway, "spec", "servers", default=[]):
        tls = _only(server["tls"], "mode", "credentialName", "caCertCredentialName", "minProtocolVersion")
        port_and_mode = server["port"]["number"], server["port"]["protocol"], tls["mode"]
        _expect(port_and_mode, [(443, "HTTPS", "MUTUAL")])
        key_pair = tls["credentialName"]
        ca = tls.get("caCertCredentialName") or key_pair + _CA_SUFFIX
        if key_pair.endswith(_CA_SUFFIX) or not ca.endswith(_CA_SUFFIX):
            raise ValueError(f"the name of the CA's Secret, and no other, must end in {_CA_SUFFIX}")
        route_name = f"https.443.{server['port']['name']}"
        config.secret_names += [key_pair, ca]
        config.routes.append(_route_table(route_name, server["hosts"], virtual_service))
        min_version = tls.get("minProtocolVersion", "TLS_AUTO")
        chain = {
            "filter_chain_match": {"server_names": [] if "*" in server["hosts"] else server["hosts"]},
            "transport_socket": _mutual_tls(folder, key_pair, ca, min_version),
            "filters": [_connection_manager(folder, route_name)],
        }
        chains.append(chain)
    if chains:
        inspector = _extension("extensions.filters.listener.tls_inspector.v3.TlsInspector")
        listener = {"name": "https", "address": _address(port), "enable_reuse_port": False}
        filters = {"listener_filters": [inspector], "filter_chains": chains}
        config.listeners.append(_typed("config.listener.v3.Listener", **listener, **filters))
    return config


def secret_sources(name: str) -> list[str]:
    """The Secrets in which istiod looks. The first that exists counts, whatever it holds."""
    return [*dict.fromkeys([name, name.removesuffix(_CA_SUFFIX)])]


def secret_resources(name: str, secrets: Mapping[str, Object | None]) -> list[Object]:
    """Empty if istiod finds nothing to send. What it finds goes to Envoy unchecked, which may reject it."""
    found = next(filter(None, map(secrets.get, secret_sources(name))), None)
    data = {key: {"inline_bytes": text} for key, text in dig(found, "data", default={}).items() if text}
    if name.endswith(_CA_SUFFIX):
        choices = [
            {"validation_context": {"trusted_ca": data[ca]} | ({"crl": data[crl]} if crl in data else {})}
            for ca, crl in (("cacert", "crl"), ("ca.crt", "ca.crl"))
            if ca in data
        ]
    else:
        choices = [
            {"tls_certificate": {"certificate_chain": data[chain], "private_key": data[key]}}
            for chain, key in (("cert", "key"), ("tls.crt", "tls.key"))
            if chain in data and key in data
        ]
    return [_typed(f"{_TLS}.Secret", name=secret_resource_name(name), **each) for each in choices[:1]]


def secret_resource_name(name: str) -> str:
    return f"kubernetes://{name}"


def _mutual_tls(folder: str, key_pair: str, ca: str, min_version: str) -> Object:
    def sds(secret: str) -> Object:
        name = secret_resource_name(secret)
        return {"name": name, "sds_config": _source(folder, name)}

    _expect(min_version, _TLS_VERSIONS)
    context = {
        "alpn_protocols": ["h2", "http/1.1"],
        "tls_params": {"tls_minimum_protocol_version": _TLS_VERSIONS[min_version]},
        "tls_certificate_sds_secret_configs": [sds(key_pair)],
        "combined_validation_context": {
            "default_validation_context": {},
            "validation_context_sds_secret_config": sds(ca),
        },
    }
    return _extension(
        f"{_TLS}.DownstreamTlsContext", common_tls_context=context, require_client_certificate=True
    )


def _connection_manager(folder: str, route_name: str) -> Object:
    return _extension(
        "extensions.filters.network.http_connection_manager.v3.HttpConnectionManager",
        stat_prefix="ingress",
        server_name="istio-envoy",
        rds={"route_config_name": route_name, "config_source": _source(folder, route_name)},
        http_filters=[_extension("extensions.filters.http.router.v3.Router")],
        forward_client_cert_details="SANITIZE_SET",
        set_current_client_cert_details=dict.fromkeys(("subject", "cert", "dns", "uri"), True),
        use_remote_address=True,
        normalize_path=True,
    )


def _route_table(name: str, server_hosts: list[str], virtual_service: Object | None) -> Object:
    spec = dig(virtual_service, "spec", default={})
    is_bound = {names.ISTIO_GATEWAY, f"{names.NAMESPACE}/{names.ISTIO_GATEWAY}"} & {*spec.get("gateways", [])}
    hosts = [host for host in spec.get("hosts", []) if any(fnmatchcase(host, each) for each in server_hosts)]
    routes = [
        {"match": _match(match)} | _action(route)
        for route in spec.get("http", [])
        for match in route.get("match") or [{}]
    ]
    return _typed(
        "config.route.v3.RouteConfiguration",
        name=name,
        ignore_port_in_host_matching=True,
        virtual_hosts=[{"name": host, "domains": [host], "routes": routes} for host in hosts if is_bound],
    )


def _match(match: Object) -> Object:
    _only(match, "name", "uri", "headers")
    [(how, value)] = _string_match(match.get("uri", {"prefix": "/"})).items()
    headers = [
        {"name": name, "string_match": _string_match(each)} for name, each in match.get("headers", {}).items()
    ]
    return {"path" if how == "exact" else how: value, "headers": headers}


def _string_match(match: Object) -> Object:
    _only(match, "exact", "prefix", "regex")
    return {"safe_regex": match} if "regex" in match else match


def _action(route: Object) -> Object:
    _only(route, "name", "match", "route", "directResponse")
    if response := route.get("directResponse"):
        return {"direct_response": _only(response, "status")}
    [target] = route["route"]
    return {"route": {"cluster": _cluster(_only(target, "destination")["destination"]), "timeout": "0s"}}


def _cluster(destination: Object) -> str:
    """Envoy answers 503 for any but the validator's."""
    host = _only(destination, "host", "port")["host"]
    full_name = host if "." in host else f"{host}.{names.NAMESPACE}.svc.cluster.local"
    return f"outbound|{destination['port']['number']}||{full_name}"


def _only(block: Object, *keys: str) -> Object:
    for key in block:
        _expect(key, keys)
    return block


def _expect(value: object, known: Collection[object]) -> None:
    if value not in known:
        raise ValueError(f"{value!r} is not simulated")


def _source(folder: str, resource: str) -> Object:
    return {"path_config_source": {"path": f"{folder}/{file_name(resource)}"}}


def _address(port: int) -> Object:
    return {"socket_address": {"address": LOOPBACK, "port_value": port}}


def _typed(type_: str, /, **fields: object) -> Object:
    return {"@type": f"type.googleapis.com/envoy.{type_}", **fields}


def _extension(type_: str, /, **fields: object) -> Object:
    return {"name": type_, "typed_config": _typed(type_, **fields)}
