"""ApplicationClients and client CAs through `backup` and `restore`."""

import pytest

from application_connector.api import names
from application_connector.commands.backup.collect import permanently_invalid
from application_connector.commands.backup.objects import without_credentials
from application_connector.commands.backup.steps import Amendment, RestoreAction, Step, client_steps
from tests.helpers.commands.backup.scene import ERP
from tests.helpers.tls.samples import DAY
from tests.helpers.trust import samples
from tests.helpers.trust.samples import TRUSTED

CREATE, OVERWRITE, UNCHANGED, DIFFERS, SKIP = RestoreAction
LIVE = samples.client(status=TRUSTED)


def recreated(manager):
    return ERP.new() | {"metadata": {"name": "erp", "uid": "2", "managedFields": [{"manager": manager}]}}


@pytest.mark.parametrize(
    ("changes", "applications", "is_lost"),
    [
        ({"status": TRUSTED}, [samples.ERP], False),
        ({"status": TRUSTED}, [], True),
        ({"status": TRUSTED}, [recreated("kubectl")], True),
        ({"status": TRUSTED, "age": 9000 * DAY}, [], True),
        ({"status": TRUSTED, "revoked": True}, [], False),
        ({}, [], False),
    ],
)
def test_which_clients_a_backup_must_not_revive(changes, applications, is_lost):
    assert bool(permanently_invalid([samples.client(**changes)], applications)) == is_lost


@pytest.mark.parametrize(
    ("live", "action", "overwrite", "outcome"),
    [
        (samples.ERP, UNCHANGED, True, (UNCHANGED, None)),
        (None, CREATE, False, (OVERWRITE, Amendment.REVIVE)),
        (recreated(names.RESTORE_FIELD_MANAGER), UNCHANGED, False, (OVERWRITE, Amendment.REVIVE)),
        (recreated(names.RESTORE_FIELD_MANAGER), DIFFERS, False, (DIFFERS, None)),
        (recreated("kubectl"), UNCHANGED, False, (DIFFERS, None)),
        (recreated("kubectl"), UNCHANGED, True, (OVERWRITE, Amendment.REVIVE)),
        (recreated("kubectl"), SKIP, True, (SKIP, None)),
        (recreated("kubectl"), None, True, (SKIP, None)),
    ],
)
def test_a_client_is_revived_only_with_its_application(live, action, overwrite, outcome):
    planned = {ERP: Step(ERP.new(), live, action)} if action else {}
    [step] = client_steps(Step(LIVE, LIVE, UNCHANGED), planned, live, overwrite=overwrite)
    assert (step.action, step.amendment) == outcome


def test_a_backup_without_secrets_keeps_a_certificate_whole():
    client = samples.client(certificate=f"URI:ldap:///CN=ca?crl\n{LIVE['spec']['certificate']}")
    assert without_credentials(client) == (client, [])
