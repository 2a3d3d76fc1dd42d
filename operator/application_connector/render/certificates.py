"""The objects that ask cert-manager or Gardener for the server certificate.

The hosts go into `dnsNames` only, since a common name ends at 64 bytes. Issued Secrets get our labels,
because neither controller deletes them with their Certificate.
"""

from application_connector.api import names
from application_connector.api.certificates import (
    CAIssuerSpec,
    CertManagerCertificate,
    CertManagerCertificateSpec,
    CertManagerIssuer,
    CertManagerIssuerRef,
    GardenerCertificate,
    GardenerCertificateSpec,
    GardenerIssuerRef,
    Metadata,
    PrivateKey,
    SecretTemplate,
    SelfSignedIssuerSpec,
    SigningSecret,
    X509Subject,
)
from application_connector.api.reasons import CertificateSource
from application_connector.api.tls import IssuerRef
from application_connector.kube.objects import Object

# External systems have to trust our CA by hand, so it should seldom change.
_TEN_YEARS = f"{10 * 365 * 24}h0m0s"
# A self-signed issuer repeats the subject as the issuer's name, and Java refuses an empty one.
DEFAULT_SUBJECT = X509Subject(organizations=["Kyma Application Connector"])


def certificate_objects(
    source: CertificateSource, issuer_ref: IssuerRef | None, domain: str, *others: str
) -> list[Object]:
    """Each comes after those it depends on."""
    # Sorted, so that nothing is issued when two domains only change places.
    domains = sorted({domain, *others})
    hosts = list(map(names.gateway_host, domains))
    match source:
        case CertificateSource.SECRET | CertificateSource.KYMA:
            return []
        case CertificateSource.GARDENER:
            # A DNS challenge below the host would hide the wildcard record that resolves it (RFC 4592).
            return [_gardener_certificate([f"*.{each}" for each in domains], issuer_ref)]
        case CertificateSource.CERT_MANAGER:
            if issuer_ref is None:
                return [*_own_ca(), _cert_manager_certificate(hosts, IssuerRef(name=names.OWN_CA))]
            return [_cert_manager_certificate(hosts, issuer_ref)]


def _gardener_certificate(hosts: list[str], issuer: IssuerRef | None) -> Object:
    spec = GardenerCertificateSpec(
        secret_name=names.ISSUED_SECRET,
        secret_labels=names.OWNER_LABELS,
        dns_names=hosts,
        issuer_ref=GardenerIssuerRef(name=issuer.name, namespace=issuer.namespace) if issuer else None,
    )
    return GardenerCertificate(metadata=_metadata(names.CERTIFICATE), spec=spec).to_wire()


def _cert_manager_certificate(hosts: list[str], issuer: IssuerRef) -> Object:
    is_own_ca = (issuer.kind, issuer.name) == ("Issuer", names.OWN_CA)
    spec = CertManagerCertificateSpec(
        secret_name=names.ISSUED_SECRET,
        secret_template=SecretTemplate(labels=names.OWNER_LABELS),
        issuer_ref=CertManagerIssuerRef(name=issuer.name, kind=issuer.kind),
        private_key=PrivateKey(rotation_policy="Always"),
        dns_names=hosts,
        subject=None if is_own_ca else DEFAULT_SUBJECT,
    )
    return CertManagerCertificate(metadata=_metadata(names.CERTIFICATE), spec=spec).to_wire()


def _own_ca() -> list[Object]:
    certificate = CertManagerCertificateSpec(
        secret_name=names.OWN_CA,
        secret_template=SecretTemplate(labels=names.OWNER_LABELS),
        issuer_ref=CertManagerIssuerRef(name=names.SELF_SIGNED_ISSUER),
        # With the same key, what the CA has signed stays valid after its renewal.
        private_key=PrivateKey(rotation_policy="Never"),
        common_name=names.OWN_CA,
        is_ca=True,
        duration=_TEN_YEARS,
    )
    issuer = CAIssuerSpec(ca=SigningSecret(secret_name=names.OWN_CA))
    chain = (
        CertManagerIssuer(metadata=_metadata(names.SELF_SIGNED_ISSUER), spec=SelfSignedIssuerSpec()),
        CertManagerCertificate(metadata=_metadata(names.OWN_CA), spec=certificate),
        CertManagerIssuer(metadata=_metadata(names.OWN_CA), spec=issuer),
    )
    return [link.to_wire() for link in chain]


def _metadata(name: str) -> Metadata:
    return Metadata(name=name, namespace=names.ISTIO_NAMESPACE, labels=names.OWNER_LABELS)
