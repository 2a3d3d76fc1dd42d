"""Release 2.0.0 asked Gardener for the host, and today's operator asks for the wildcard."""

import pytest

from tests.harness.clients import new_ca
from tests.harness.waiting import eventually
from tests.helpers.tls import seen
from tests.helpers.tls.recording import Recording, assert_serves, hosts_of


@pytest.fixture
def cluster(released_cluster):
    return released_cluster


@pytest.mark.parametrize("release", ["2.0.0"], indirect=True)
def test_the_old_certificate_serves_until_the_wildcard_is_issued(
    release, cluster, connector, operator, manifest
):
    cluster.install_istio()
    cluster.install_gardener()
    cluster.set_shoot_domain()
    client_ca = new_ca("Compass").certificate_pem
    cluster.secret(f"{seen.SERVED.name}-cacert", cacert=client_ca)
    connector.create()
    operator.start(env=release.env)
    connector.wait_until_settled()
    assert operator.stop() == 0
    old, uid = seen.served_certificate(cluster), cluster[seen.GARDENERS]["metadata"]["uid"]
    assert hosts_of(old) == [seen.HOST]

    recording, wildcard = Recording(cluster), [f"*.{connector.domain}"]
    cluster.issuer.hold()
    cluster.install(manifest)
    operator.start()
    connector.wait_for("Processing", "Issuing")
    assert cluster[seen.GARDENERS]["spec"]["dnsNames"] == wildcard
    assert seen.served_certificate(cluster) == old

    cluster.issuer.recover()
    eventually(lambda: hosts_of(seen.served_certificate(cluster)) == wildcard)
    connector.wait_for("Ready")
    assert cluster[seen.GARDENERS]["metadata"]["uid"] == uid
    assert {assert_serves(moment, client_ca) for moment in recording.moments()} == {
        (seen.SERVED.name, seen.PUBLIC_CA)
    }
