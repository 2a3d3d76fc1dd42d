"""Changes of trust and of the server certificate lose no request of the clients that they are not about."""

import base64

import pytest

from application_connector.api import names
from application_connector.module import refs
from application_connector.pki import issuing
from tests.harness.clients import new_ca
from tests.harness.ingress import ACCEPTED, UNTRUSTED, steady_traffic
from tests.harness.waiting import eventually
from tests.helpers.tls import seen
from tests.helpers.traffic.scene import AGENTS_SECRET


def test_the_first_client_beside_the_agents_ca_and_then_a_new_ca_of_the_agent(scene, cluster, ingress):
    _, crm = scene.connect_agent()
    with steady_traffic(crm):
        _, erp = scene.issue()

    with steady_traffic(erp):
        replacement = new_ca("Compass")
        # As the agent does it: the whole value, and with no labels.
        data = issuing.encode_data({"cacert": replacement.certificate_pem})
        cluster.replace(refs.istio_secret(AGENTS_SECRET).new(data=data))
        ingress.system(issuing.issue(common_name="c", signer=replacement), "crm").wait_for(ACCEPTED)
        crm.wait_for(UNTRUSTED)


@pytest.mark.parametrize("has_bundle", [False, True])
def test_a_switch_of_the_server_certificate_and_back(scene, cluster, module, has_bundle):
    systems = [scene.connect_agent()[1], *([scene.issue()[1]] if has_bundle else [])]
    cluster.tls_secret("mine")

    def is_served(name):
        assert seen.credential(cluster) == name
        with systems[0].connect() as connection:
            assert connection.send() == ACCEPTED
            stored = base64.b64decode(cluster[refs.istio_secret(name)]["data"]["tls.crt"]).decode()
            return stored.startswith(connection.server_certificate)

    with steady_traffic(*systems) as flow:
        module.set_spec(tls={"secretName": "mine"})
        module.wait_for("Ready")
        eventually(lambda: is_served("mine"))
        flow()
        cluster.tls_secret("mine")
        eventually(lambda: is_served("mine"))
        module.set_spec(tls=None)
        module.wait_for("Ready")
        eventually(lambda: is_served(names.SERVED_SECRET))


def test_replacing_a_corporate_ca(scene, cluster, module):
    _, crm = scene.connect_agent()
    cas = {name: new_ca("Corporate CA") for name in ("old", "new")}
    old, new = map(scene.signed_by, cas.values())
    for name, ca in cas.items():
        cluster.secret(name, cacert=ca.certificate_pem)

    with steady_traffic(crm):
        module.set_spec(clientTrust={"secretNames": ["old"]})
        with steady_traffic(old.wait_for(ACCEPTED)):
            assert new.send() == UNTRUSTED
            module.set_spec(clientTrust={"secretNames": ["old", "new"]})
            new.wait_for(ACCEPTED)
        with steady_traffic(new):
            module.set_spec(clientTrust={"secretNames": ["new"]})
            old.wait_for(UNTRUSTED)
