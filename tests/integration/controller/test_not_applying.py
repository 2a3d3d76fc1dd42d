"""While the spec is suspended or invalid nothing is healed, and the status still tells the truth."""

from application_connector.module import refs
from tests.helpers.module.not_applying import suspend


def test_a_suspended_module_that_has_lost_its_inventory_is_still_reported_on(cluster, operator, module):
    suspend(cluster, module)
    before = module.status()
    operator.kill()
    cluster.delete(refs.INVENTORY)
    operator.start()
    module.reconcile_now()
    assert (module.status()["tls"], module.status()["conditions"]) == (before["tls"], before["conditions"])
