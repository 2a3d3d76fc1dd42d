"""The CAs above the server certificate. It ends in 89 days unless one of them ends sooner."""

import certifi
import pytest

from application_connector.api.names import ISSUED_SECRET as ISSUED
from application_connector.api.names import SERVED_SECRET as SERVED
from application_connector.pki import issuing
from application_connector.pki.tls_secrets import check_secret
from tests.helpers.tls.samples import DAY, HOST, NOW, secret
from tests.helpers.tls.switching import OLD, OURS, key_pair, plan


def ca(name, ends_in, signer=None, *, like=None, age=1000):
    period = {"not_before": NOW - age * DAY, "lifetime": (age + ends_in) * DAY}
    return issuing.issue(common_name=name, is_ca=True, signer=signer, key=like and like.key, **period)


def chain(issuer, *above, root=None):
    leaf = issuing.issue([HOST], signer=issuer, not_before=NOW - DAY)
    text = "".join(each.certificate_pem for each in (leaf, *above))
    beside = {"ca.crt": root.certificate_pem} if root else {}
    return secret(**{"tls.crt": text, "tls.key": leaf.key_pem}, **beside)


ROOT, OLD_ROOT = ca("root", 900), ca("old root", -5)
ISSUING, ENDING, ENDED = (ca("issuing", days, ROOT) for days in (500, 10, -1))
EARLY = ca("issuing", 500, ROOT, age=-2)
CROSS_SIGNED = ca("root", -3, OLD_ROOT, like=ROOT)

CASES = {
    "in date": (chain(ISSUING, ISSUING, ROOT), 89, None),
    "intermediate ends first": (chain(ENDING, ENDING), 10, None),
    "intermediate expired": (chain(ENDED, ENDED, ROOT), -1, "SecretInvalid"),
    "intermediate not yet valid": (chain(EARLY, EARLY), 89, "SecretInvalid"),
    "out of order": (chain(ENDED, ROOT, ENDED), -1, "SecretInvalid"),
    "root expired": (chain(OLD_ROOT, OLD_ROOT), -5, "SecretInvalid"),
    "root expired in ca.crt": (chain(OLD_ROOT, root=OLD_ROOT), -5, "SecretInvalid"),
    "client CA expired in ca.crt": (chain(ISSUING, ISSUING, root=OLD_ROOT), 89, None),
    "stranger of the same name": (chain(ISSUING, ENDED, ISSUING), 89, None),
    "renewed with its key": (chain(ENDED, ENDED, ca("issuing", 500, ROOT, like=ENDED)), 89, None),
    "cross-signed beside its root": (chain(ISSUING, ISSUING, CROSS_SIGNED, OLD_ROOT, root=ROOT), 89, None),
    "cross-signed, and unknown": (chain(ISSUING, ISSUING, CROSS_SIGNED), -3, "SecretInvalid"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_chain_lasts_as_long_as_each_ca_that_a_client_needs(case):
    given, days, reason = CASES[case]
    verdict = check_secret(given, HOST, NOW)
    assert (verdict.reason, verdict.leaf.not_after) == (reason, NOW + days * DAY)
    assert verdict.leaf.not_after in verdict.leaf.deadlines
    assert reason is None or 'under the CA "CN=' in verdict.problem


def test_an_expired_cross_signed_copy_of_a_public_root_does_no_harm(tmp_path, monkeypatch):
    roots = tmp_path / "roots.pem"
    roots.write_text(ROOT.certificate_pem)
    monkeypatch.setattr(certifi, "where", lambda: str(roots))
    verdict = check_secret(chain(ISSUING, ISSUING, CROSS_SIGNED, OLD_ROOT), HOST, NOW)
    assert (verdict.reason, verdict.leaf.not_after) == (None, NOW + 89 * DAY)


def test_the_warning_names_the_issuers_root_though_our_copy_lacks_it():
    issued = chain(ENDING, root=ENDING)
    planned = plan(OURS, OURS, {SERVED: {"data": key_pair(issued)}, ISSUED: issued})
    assert (planned.conditions[0].reason, planned.leaf.not_after) == ("Expiring", NOW + 10 * DAY)
    assert '"CN=issuing" ends' in planned.conditions[0].message


def test_what_an_expired_ca_issues_is_invalid_and_never_replaces_our_copy():
    planned = plan(OURS, OURS, {SERVED: OLD, ISSUED: chain(OLD_ROOT, root=OLD_ROOT)})
    assert planned.conditions[0].reason == "SecretInvalid"
    assert [obj["data"] for obj in planned.objects] == [key_pair(OLD)]
