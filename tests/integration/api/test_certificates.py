from application_connector.kube.objects import Ref
from application_connector.render.certificates import certificate_objects
from application_connector.sandbox.stand_ins import ISTIO_NAMESPACE
from tests.helpers.api.certificates import DOMAIN, REQUESTS


def test_the_real_crds_know_every_field(cluster):
    cluster.install_real_crds("cert-manager", "gardener")
    cluster.apply(ISTIO_NAMESPACE.new())
    strictly = {"dryRun": "All", "fieldValidation": "Strict", "fieldManager": "tests"}
    for source, issuer in REQUESTS:
        for obj in certificate_objects(source, issuer, DOMAIN):
            stored = cluster.request(
                "PATCH", Ref.of(obj).path, obj, "application/apply-patch+yaml", **strictly
            )
            assert stored["spec"].items() >= obj["spec"].items()
