import pytest

from application_connector.lifecycle.trust.client_ca import carry_over, client_ca_condition
from tests.lifecycle.tls.samples import secret, tls_secret

CA, OTHER = secret(cacert="one", crl="revoked"), secret(cacert="two")


def test_the_client_ca_is_copied_with_its_revocation_list_and_without_our_labels():
    copy = carry_over("old", "new", {"old-cacert": CA, "new-cacert": None}, agent_may_run=True)
    assert copy["data"] == CA["data"]
    assert copy["metadata"] == {"name": "new-cacert", "namespace": "istio-system"}


@pytest.mark.parametrize(
    ("old", "new", "agent_may_run", "reason"),
    [
        (None, None, True, None),
        (secret(), None, True, None),
        (None, OTHER, True, None),
        (CA, secret(**{"ca.crt": "one"}), True, None),
        (CA, OTHER, False, None),
        (CA, OTHER, True, "ClientCAConflict"),
        (CA, secret(), False, "ClientCAConflict"),
    ],
)
def test_no_placeholder_is_made_and_nothing_is_overwritten(old, new, agent_may_run, reason):
    first = carry_over("old", "new", {"old-cacert": old, "new-cacert": new}, agent_may_run)
    assert (first and first.reason) == reason


@pytest.mark.parametrize(
    ("ca", "with_ca", "status", "words"),
    [
        (CA, True, True, "checked against the CA in Secret istio-system/mine-cacert"),
        (secret(), True, False, "trusts no client"),
        (None, True, False, "from the CA inside mine"),
        (None, False, False, "trusts no client"),
    ],
)
def test_the_condition_says_which_ca_istio_trusts(ca, with_ca, status, words):
    finding = client_ca_condition("mine", {"mine": tls_secret(with_ca=with_ca), "mine-cacert": ca})
    assert (finding.status, finding.state) == (status, "Ready")
    assert words in finding.message
