import pytest

from application_connector.api.reasons import CertificateSource
from application_connector.api.tls import IssuerRef
from application_connector.render.certificates import certificate_objects
from application_connector.render.patches import apply_patches
from tests.helpers.render.patches import CERTIFICATE, HOST, add, patches


def test_a_literal_subject_takes_the_place_of_ours():
    objects = certificate_objects(CertificateSource.CERT_MANAGER, IssuerRef(name="theirs"), "example.com")
    [patched], _ = apply_patches(patches(CERTIFICATE, [add("/spec/literalSubject", f"CN={HOST}")]), objects)
    assert patched["spec"].keys() & {"subject", "literalSubject"} == {"literalSubject"}


@pytest.mark.parametrize(
    ("name", "is_allowed"), [(HOST, True), ("*.example.com", True), ("shop.example.com", False)]
)
def test_gardeners_wildcard_allows_a_patch_no_other_host(name, is_allowed):
    objects = certificate_objects(CertificateSource.GARDENER, None, "example.com")
    _, failures = apply_patches(patches(CERTIFICATE, [add("/spec/dnsNames", [name])]), objects)
    assert (not failures) == is_allowed


@pytest.mark.parametrize(("names", "is_allowed"), [([HOST], False), ([HOST, "*.example.org"], True)])
def test_a_patch_cannot_leave_out_one_of_several_domains(names, is_allowed):
    objects = certificate_objects(CertificateSource.GARDENER, None, "example.com", "example.org")
    _, failures = apply_patches(patches(CERTIFICATE, [add("/spec/dnsNames", names)]), objects)
    assert ["leaves out *.example.org" in each.cause for each in failures] == ([] if is_allowed else [True])
