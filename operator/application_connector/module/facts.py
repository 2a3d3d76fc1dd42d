"""What the cluster around the module is like. A read that fails is Unknown, never absent."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from application_connector.api.reasons import CertificateSource
from application_connector.kube.objects import (
    Object,
    Ref,
)
from application_connector.module import refs

T = TypeVar("T")

PROVIDER_KINDS = {
    CertificateSource.CERT_MANAGER: (refs.CERT_MANAGER_CERTIFICATE, refs.CERT_MANAGER_ISSUER),
    CertificateSource.GARDENER: (refs.GARDENER_CERTIFICATE,),
}


@dataclass(frozen=True)
class Unknown:
    cause: str
    is_pending: bool = False
    """The read has not failed, and a later pass will have its answer."""

    def __str__(self) -> str:
        return self.cause

    def __bool__(self) -> bool:
        raise TypeError("An unknown fact is neither true nor false.")


Live = Mapping[Ref, Object | Unknown | None]
"""Objects as they were read; None for one that does not exist."""


@dataclass(frozen=True)
class IstioAPI:
    version: str | None
    """The best one that both kinds are served in."""
    missing_crds: tuple[str, ...] = ()
    installation: str | None = None
    """Differs from one installation of Istio to the next."""
    has_ca_credential: bool = True
    """Whether a Gateway can name its client CA's Secret, as it can from Istio 1.28."""
    security_version: str | None = "v1"
    """The best one that AuthorizationPolicy is served in."""


@dataclass(frozen=True)
class Facts:
    istio_api: IstioAPI | Unknown
    has_istio_namespace: bool | Unknown
    shoot_domain: str | Unknown | None
    """As shoot-info has it, unchecked."""
    certificate_providers: frozenset[CertificateSource] | Unknown
    agent_configured: bool | Unknown
    api_server_ports: tuple[int, ...] | Unknown

    @property
    def istio_version(self) -> str | None:
        return None if isinstance(self.istio_api, Unknown) else self.istio_api.version

    @property
    def istio_security_version(self) -> str | None:
        return None if isinstance(self.istio_api, Unknown) else self.istio_api.security_version


def first_unknown(values: Iterable[object]) -> Unknown | None:
    return next((value for value in values if isinstance(value, Unknown)), None)


def known_objects(live: Live) -> dict[Ref, Object | None]:
    return {ref: obj for ref, obj in live.items() if not isinstance(obj, Unknown)}


Secrets = Mapping[str, Object | None]
"""In istio-system, by name."""
