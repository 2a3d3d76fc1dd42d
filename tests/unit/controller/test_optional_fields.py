"""trustedCAs, ingressOnly and ingressAddress, with the real operator. No Istio enforces the policy here."""

import base64

import pytest

from application_connector.api.spec import TrustedCAs
from application_connector.module.facts import Unknown
from application_connector.module.trusted_cas import digest_or_problem
from tests.helpers.controller.optional_fields import CA, CAS, OTHER_CA, holding

PEM = CA.certificate_pem
SOURCE = TrustedCAs(config_map_name=CAS.name)


@pytest.mark.parametrize(
    ("config_map", "reason", "words"),
    [
        (None, "TrustedCAsInvalid", "ConfigMap kyma-system/corporate does not exist"),
        (CAS.new(data={"other": PEM}), "TrustedCAsInvalid", "has no key ca.crt"),
        (holding(""), "TrustedCAsInvalid", "no PEM certificate"),
        (holding(CA.key_pem), "TrustedCAsInvalid", "no PEM certificate"),
        (holding(PEM + PEM[:200]), "TrustedCAsInvalid", "no PEM certificate"),
        (Unknown("timed out"), "ReadFailed", "stays as it is"),
    ],
)
def test_a_config_map_without_cas_is_named(config_map, reason, words):
    found = digest_or_problem(SOURCE, config_map)
    assert (found.type, found.reason) == ("GatewayReady", reason)
    assert words in found.message


def test_the_digest_follows_only_the_keys_content():
    same = [holding(PEM), CAS.new(data={"ca.crt": PEM, "other": "text"})]
    same.append(CAS.new(binaryData={"ca.crt": base64.b64encode(PEM.encode()).decode()}))
    [digest] = {digest_or_problem(SOURCE, each) for each in same}
    more = digest_or_problem(SOURCE, holding(f"# Zürich\n{PEM}{OTHER_CA.certificate_pem}"))
    assert (type(digest), type(more), digest == more) == (str, str, False)
