"""Clients, Applications and CAs as the API server would give them, at a fixed time."""

from cryptography import x509
from cryptography.hazmat.primitives import hashes

from application_connector.pki.certificates import pem
from tests.harness.clients import new_ca, new_client
from tests.helpers.tls.samples import DAY, NOW, secret

ERP = {"metadata": {"name": "erp", "uid": "1"}, "spec": {}}
TRUSTED = {"state": "Active", "applicationUID": "1"}


def client(name=None, *, application="erp", age=DAY, status=None, created="2030-01-01", **spec):
    obj, _ = new_client(application, name, issued_at=NOW - age)
    obj["metadata"]["creationTimestamp"] = created
    return obj | {"spec": obj["spec"] | spec, "status": status or {"state": "Pending"}}


def ca(name="Client CA", days_left=3000):
    return new_ca(name, not_before=NOW - 1000 * DAY, lifetime=(1000 + days_left) * DAY)


def crl(signer, days_left=100):
    builder = x509.CertificateRevocationListBuilder(
        signer.certificate.subject, NOW - 100 * DAY, NOW + days_left * DAY
    )
    return pem(builder.sign(signer.key, hashes.SHA256()))


def holding(*cas, **more):
    return secret(cacert="".join(each.certificate_pem for each in cas), **more)
