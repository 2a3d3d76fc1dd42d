from application_connector.api.reasons import CertificateSource
from application_connector.api.tls import IssuerRef

# Too long for a common name.
DOMAIN = f"{'a' * 60}.example.com"
CLUSTER_ISSUER = IssuerRef(name="le", kind="ClusterIssuer")
GARDENER_ISSUER = IssuerRef(name="mine", group="cert.gardener.cloud", namespace="issuers")
REQUESTS = [
    (CertificateSource.CERT_MANAGER, None),
    (CertificateSource.CERT_MANAGER, CLUSTER_ISSUER),
    (CertificateSource.GARDENER, None),
    (CertificateSource.GARDENER, GARDENER_ISSUER),
]
