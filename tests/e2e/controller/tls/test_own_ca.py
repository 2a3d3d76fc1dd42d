"""The key of our own CA, which external systems pin. The issuer is simulated."""

from application_connector.kube.objects import Ref
from application_connector.module import refs


def test_a_users_secret_with_the_name_of_our_ca_survives_a_lost_inventory(cluster, operator, connector):
    cluster.install_istio()
    cluster.set_shoot_domain()
    cluster.tls_secret("mine")
    theirs = [cluster.secret(ref.name, note="not the operator's") for ref in refs.OWN_SECRETS]
    connector.create(tls={"secretName": "mine"})
    operator.start()
    connector.wait_for("Ready")

    operator.kill()
    cluster.delete(refs.INVENTORY)
    operator.start()
    connector.reconcile_now()
    connector.wait_for("Ready")
    connector.delete()
    connector.wait_until_gone()
    assert [cluster[Ref.of(each)] for each in theirs] == theirs
