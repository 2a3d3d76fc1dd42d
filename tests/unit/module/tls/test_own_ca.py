"""The key of our own CA, which external systems pin. The issuer is simulated."""

import pytest

from application_connector.api import names
from application_connector.module import refs
from application_connector.module.tls.issuance import accepted_key
from application_connector.pki import issuing
from application_connector.pki.tls_secrets import key_id

OLD, NEW = ({"data": issuing.issue(common_name=names.OWN_CA, is_ca=True).secret_data()} for _ in range(2))


def written_by(manager, *keys):
    entry = {"manager": manager, "fieldsV1": {"f:data": {f"f:{key}": {} for key in keys}}}
    return NEW | {"metadata": {"managedFields": [entry]}}


@pytest.mark.parametrize(
    ("known", "live", "annotated", "expected"),
    [
        (None, None, None, None),
        (None, NEW, None, NEW),
        (OLD, None, None, OLD),
        (OLD, NEW, None, OLD),
        (OLD, NEW, OLD, OLD),
        (OLD, NEW, NEW, NEW),
        (OLD, written_by(names.RESTORE_FIELD_MANAGER, "tls.key"), None, NEW),
        (OLD, written_by(names.RESTORE_FIELD_MANAGER, "ca.crt"), None, OLD),
        (OLD, written_by("cert-manager", "tls.key"), None, OLD),
    ],
)
def test_only_a_person_accepts_a_new_key(known, live, annotated, expected):
    resource = {"metadata": {"annotations": {names.ACCEPT_CA_ANNOTATION: key_id(annotated)}}}
    assert accepted_key(key_id(known), {refs.OWN_CA: live}, resource) == key_id(expected)


def test_a_key_that_was_lost_before_we_first_looked_is_not_accepted():
    old = issuing.KeyPair.from_secret_data(OLD["data"])
    issued = {"data": issuing.issue(["example.com"], signer=old).secret_data(ca=old)}
    assert accepted_key(None, {refs.OWN_CA: NEW, refs.ISSUED_SECRET: issued}, {}) == key_id(OLD)
