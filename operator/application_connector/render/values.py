"""The values of charts/module for a spec in its surroundings."""

from typing import Any

from application_connector.api import names
from application_connector.api.durations import whole_seconds
from application_connector.api.spec import AppConnValidator, AppGateway, RuntimeAgent, Spec
from application_connector.render.surroundings import Surroundings

Values = dict[str, Any]


def chart_values(spec: Spec, surroundings: Surroundings) -> Values:
    return {
        "global": _shared(surroundings),
        "networkPolicies": {
            "enabled": spec.network_policies_enabled,
            "apiServerPorts": sorted(surroundings.api_server_ports),
        },
        names.GATEWAY: _gateway(spec.app_gateway),
        names.VALIDATOR: _validator(spec.app_conn_validator),
        names.RUNTIME_AGENT: _runtime_agent(spec.runtime_agent, surroundings),
    }


def _shared(surroundings: Surroundings) -> Values:
    # Helm takes null as "delete this key", so what is missing is an empty string.
    return {
        "domain": surroundings.domain or "",
        "labels": names.OWNER_LABELS,
        "podAnnotations": {names.MESH_ANNOTATION: surroundings.mesh_id} if surroundings.mesh_id else {},
        "istio": {
            "version": surroundings.istio_version or "",
            "hasNamespace": surroundings.has_istio_namespace,
            "credentialName": surroundings.credential_name,
        },
    }


def _gateway(gateway: AppGateway) -> Values:
    return {
        "proxyTimeoutSeconds": whole_seconds(gateway.proxy_timeout),
        "requestTimeoutSeconds": whole_seconds(gateway.request_timeout),
        "logLevel": gateway.log_level,
    }


def _validator(validator: AppConnValidator) -> Values:
    return {
        # The Go manager's CRD allows `panic`, on which the binary exits.
        "logLevel": "fatal" if validator.log_level == "panic" else validator.log_level,
        "logFormat": validator.log_format,
    }


def _runtime_agent(agent: RuntimeAgent, surroundings: Surroundings) -> Values:
    skip_verify = agent.skip_compass_tls_verify
    return {
        "configured": surroundings.agent_configured,
        "controllerSyncPeriod": agent.controller_sync_period,
        "minimalConfigSyncTime": agent.minimal_config_sync_time,
        "certValidityRenewalThreshold": agent.cert_validity_renewal_threshold,
        "skipCompassTLSVerify": surroundings.adopted if skip_verify is None else skip_verify,
    }
