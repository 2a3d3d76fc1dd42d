"""Stands in for cert-manager and Gardener's certificate service. The certificates are real X.509."""

from dataclasses import dataclass
from datetime import timedelta

from application_connector.fleet.items import digest
from application_connector.kube import kinds
from application_connector.kube.cache import Cache
from application_connector.kube.client import Client
from application_connector.kube.objects import (
    Kind,
    Object,
    Ref,
    condition,
    dig,
    is_condition_true,
    is_terminating,
    omit,
    timestamp,
)
from application_connector.module import refs
from application_connector.pki import issuing
from application_connector.runtime.loop import gather_all
from application_connector.sandbox.simulator import ANNOTATION_PREFIX, Simulator, new_condition
from application_connector.sandbox.stand_ins import CERTIFICATE, CLUSTER_ISSUER, GARDENER_CERTIFICATE, ISSUER

CLUSTER_ISSUER_NAMESPACE = "cert-manager"
_SPEC_ANNOTATION = ANNOTATION_PREFIX + "issued-for"


@dataclass(frozen=True)
class Blocker:
    """Why a certificate that is due has not been issued."""

    message: str
    is_failure: bool = False
    reason: str = "Failed"
    """Of a failure."""
    is_on_request: bool = False
    """cert-manager reports it only on the CertificateRequest."""


class Issuer(Simulator):
    name = "sandbox-issuer"

    def __init__(self) -> None:
        self.public_ca = issuing.issue(common_name="Sandbox CA", is_ca=True, lifetime=timedelta(days=3650))
        """Signs for Gardener, and for cert-manager issuers that are neither selfSigned nor ca."""
        self._lifetime = issuing.DEFAULT_LIFETIME

    async def step(self, client: Client, cache: Cache) -> None:
        work = [
            *(self._for_cert_manager(client, cache, obj) for obj in await _listed(cache, CERTIFICATE)),
            *(self._for_gardener(client, cache, obj) for obj in await _listed(cache, GARDENER_CERTIFICATE)),
        ]
        await gather_all(work)

    async def _for_cert_manager(self, client: Client, cache: Cache, certificate: Object) -> None:
        spec = certificate["spec"]
        target = kinds.SECRET.named(spec.get("secretName", ""), certificate["metadata"]["namespace"])
        if not target.name:
            return
        secret, blocker = await self._ensure_secret(client, cache, certificate, target)
        await _sync_request(client, cache, certificate, blocker)
        await _patch_status(client, certificate, _cert_manager_status(certificate, secret, blocker))

    async def _for_gardener(self, client: Client, cache: Cache, certificate: Object) -> None:
        ref, spec = Ref.of(certificate), certificate["spec"]
        target = kinds.SECRET.named(
            spec.get("secretName") or dig(spec, "secretRef", "name", default=ref.name),
            dig(spec, "secretRef", "namespace", default=ref.namespace),
        )
        if dig(spec, "secretRef", "name", default=target.name) == target.name:
            secret, blocker = await self._ensure_secret(client, cache, certificate, target)
        else:
            secret = await cache.get(target)
            blocker = Blocker("secretName and secretRef name different Secrets", is_failure=True)
        if not blocker and "secretRef" not in spec:
            written_back = {"secretRef": {"name": target.name, "namespace": target.namespace}}
            certificate = await client.patch(ref, {"spec": written_back})
        await _patch_status(client, certificate, _gardener_status(certificate, secret, blocker))

    async def _ensure_secret(
        self, client: Client, cache: Cache, certificate: Object, target: Ref
    ) -> tuple[Object | None, Blocker | None]:
        """Issues the certificate if it is due. Returns its Secret, and what prevented the issuing."""
        secret = await cache.get(target)
        current, annotations = _key_pair(secret), dig(secret, "metadata", "annotations", default={})
        if current and self._annotations(certificate).items() <= annotations.items():
            return secret, None
        signer = await self._signer(cache, certificate)
        issued = signer if isinstance(signer, Blocker) else self._sign(certificate, target, signer, current)
        return (secret, issued) if isinstance(issued, Blocker) else (await client.apply(issued), None)

    def _annotations(self, certificate: Object) -> dict[str, str]:
        """A Secret without these is issued again."""
        return {_SPEC_ANNOTATION: _digest(certificate)}

    async def _signer(self, cache: Cache, certificate: Object) -> issuing.KeyPair | Blocker | None:
        """The CA that a Certificate asks for; None if it signs itself."""
        if Kind.of(certificate) == GARDENER_CERTIFICATE:
            return self.public_ca
        name = dig(certificate, "spec", "issuerRef", "name", default="")
        if dig(certificate, "spec", "issuerRef", "kind") == CLUSTER_ISSUER.name:
            wanted = CLUSTER_ISSUER.named(name)
        else:
            wanted = ISSUER.named(name, certificate["metadata"]["namespace"])
        issuer = next((obj for obj in await _listed(cache, wanted.kind) if Ref.of(obj) == wanted), None)
        if not issuer:
            return Blocker(f'Referenced "{wanted.kind.name}" not found', is_on_request=True)
        unready = Blocker("Referenced issuer is not ready", is_on_request=True)
        if condition(issuer, "Ready").get("status") == "False":
            return unready
        if "selfSigned" in issuer["spec"]:
            return None
        if ca_name := dig(issuer, "spec", "ca", "secretName"):
            ca = kinds.SECRET.named(ca_name, wanted.namespace or CLUSTER_ISSUER_NAMESPACE)
            return _key_pair(await cache.get(ca)) or unready
        return self.public_ca

    def _sign(
        self, certificate: Object, target: Ref, signer: issuing.KeyPair | None, old: issuing.KeyPair | None
    ) -> Object | Blocker:
        spec = certificate["spec"]
        is_ca, keeps_key = bool(spec.get("isCA")), dig(spec, "privateKey", "rotationPolicy") == "Never"
        try:
            pair = issuing.issue(
                spec.get("dnsNames", []),
                common_name=spec.get("commonName"),
                organizations=dig(spec, "subject", "organizations", default=[]),
                signer=signer,
                is_ca=is_ca,
                lifetime=timedelta(days=3650) if is_ca else self._lifetime,
                key=old.key if old and keeps_key else None,
            )
        except (TypeError, ValueError) as error:
            return Blocker(str(error), is_failure=True)
        labels = spec.get("secretLabels") or dig(spec, "secretTemplate", "labels")
        secret = target.new(labels, type="kubernetes.io/tls", data=pair.secret_data(ca=signer or pair))
        annotations = dig(spec, "secretTemplate", "annotations", default={})
        secret["metadata"]["annotations"] = annotations | self._annotations(certificate)
        return secret


async def _sync_request(client: Client, cache: Cache, certificate: Object, blocker: Blocker | None) -> None:
    """Unlike cert-manager's, it exists only while it has a problem to report, and holds no real request."""
    metadata = certificate["metadata"]
    ref = refs.CERTIFICATE_REQUEST.named(f"{metadata['name']}-1", metadata["namespace"])
    if not await _is_served(cache, ref.kind):
        return
    request = next((each for each in await cache.list(ref.kind) if Ref.of(each) == ref), None)
    if not (blocker and blocker.is_on_request):
        if request:
            await client.delete(ref, uid=request["metadata"]["uid"])
        return
    spec = {"issuerRef": certificate["spec"].get("issuerRef", {}), "request": "AA=="}
    if not request or request["spec"] != spec:
        request = ref.new(metadata.get("labels"), spec=spec)
        request["metadata"]["annotations"] = {
            "cert-manager.io/certificate-name": metadata["name"],
            "cert-manager.io/certificate-revision": "1",
        }
        request = await client.apply(request)
    ready = new_condition(request, "Ready", False, reason="Pending", message=blocker.message)
    await _patch_status(client, request, {"conditions": [ready]})


async def _is_served(cache: Cache, kind: Kind) -> bool:
    return is_condition_true(await cache.get(kinds.CRD.named(kind.crd_name)), "Established")


async def _listed(cache: Cache, kind: Kind) -> list[Object]:
    if not await _is_served(cache, kind):
        return []
    return [obj for obj in await cache.list(kind) if "spec" in obj and not is_terminating(obj)]


async def _patch_status(client: Client, certificate: Object, status: Object) -> None:
    if any(dig(certificate, "status", key) != value for key, value in status.items()):
        await client.patch(Ref.of(certificate), {"status": status}, subresource="status")


def _cert_manager_status(certificate: Object, secret: Object | None, blocker: Blocker | None) -> Object:
    def observed(type_: str, status: bool, reason: str, message: str) -> Object:
        details = {"reason": reason, "message": message}
        generation = certificate["metadata"]["generation"]
        return new_condition(certificate, type_, status, observedGeneration=generation, **details)

    if not secret:
        ready = observed("Ready", False, "DoesNotExist", "The Secret has not been issued yet")
    elif dig(secret, "metadata", "annotations", _SPEC_ANNOTATION) != _digest(certificate):
        ready = observed("Ready", False, "SecretMismatch", "The Secret was issued for another spec")
    else:
        ready = observed("Ready", True, "Ready", "The Secret is up to date")
    conditions = [ready]
    if blocker:
        cause = ready["reason"] if ready["status"] == "False" else "Renewing"
        reason = blocker.reason if blocker.is_failure else cause
        message = ready["message"] if blocker.is_on_request else blocker.message
        conditions.append(observed("Issuing", not blocker.is_failure, reason, message))
    attempts = 1 if blocker and blocker.is_failure else None
    return {"conditions": conditions, "failedIssuanceAttempts": attempts, "notAfter": _expiry(secret)}


def _gardener_status(certificate: Object, secret: Object | None, blocker: Blocker | None) -> Object:
    state = "Ready" if not blocker else "Error" if blocker.is_failure else "Pending"
    message = blocker.message if blocker else "The Secret is up to date"
    current = {"observedGeneration": certificate["metadata"]["generation"], "message": message}
    ready = new_condition(certificate, "Ready", not blocker, reason=state, **current)
    return {"state": state, "expirationDate": _expiry(secret), "conditions": [ready], **current}


def _digest(certificate: Object) -> str:
    return digest(omit(certificate["spec"], "secretRef"))


def _key_pair(secret: Object | None) -> issuing.KeyPair | None:
    try:
        return issuing.KeyPair.from_secret_data(dig(secret, "data", default={}))
    except (KeyError, ValueError):
        return None


def _expiry(secret: Object | None) -> str | None:
    pair = _key_pair(secret)
    return timestamp(pair.certificate.not_valid_after_utc) if pair else None
