"""ApplicationClients and client CAs through `backup` and `restore`."""

from application_connector.api import names
from application_connector.commands.backup.collect import trusted_cas
from application_connector.kube import kinds
from tests.helpers.commands.backup.restore import written
from tests.helpers.commands.backup.scene import restore


def test_the_config_map_of_trusted_cas_is_restored(cluster, tmp_path):
    ref = trusted_cas({"spec": {"appGateway": {"trustedCAs": {"configMapName": "cas", "key": "ca.crt"}}}})
    assert ref == kinds.CONFIG_MAP.named("cas", names.NAMESPACE)
    restore(cluster, written(tmp_path / "saved", ref.new(data={"ca.crt": "text"})))
    assert cluster[ref]["data"] == {"ca.crt": "text"}
