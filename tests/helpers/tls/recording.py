"""Every state that the Gateway and its Secrets went through, from the API server's own watch history."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from cryptography import x509

from application_connector.api import names
from application_connector.kube import kinds
from application_connector.kube.objects import Ref
from application_connector.pki import issuing
from application_connector.sandbox import stand_ins

_SCOPES = {
    stand_ins.GATEWAY: names.NAMESPACE,
    kinds.SECRET: names.ISTIO_NAMESPACE,
}


class Recording:
    def __init__(self, cluster):
        self._cluster = cluster
        self._lists = {kind: cluster.request("GET", kind.path(where)) for kind, where in _SCOPES.items()}

    def moments(self):
        """The objects by Ref, at the start and after each write since."""
        state = {
            kind.named(item["metadata"]["name"], _SCOPES[kind]): item
            for kind, page in self._lists.items()
            for item in page["items"]
        }
        yield dict(state)
        with ThreadPoolExecutor() as pool:
            events = [event for stream in pool.map(self._events, _SCOPES) for event in stream]
        # Both kinds are in one etcd, so their versions are in one order.
        for event in sorted(events, key=lambda each: int(each["object"]["metadata"]["resourceVersion"])):
            state[Ref.of(event["object"])] = event["object"]
            if event["type"] == "DELETED":
                del state[Ref.of(event["object"])]
            yield dict(state)

    def _events(self, kind):
        since = self._lists[kind]["metadata"]["resourceVersion"]
        watch = f"{kind.path(_SCOPES[kind])}?watch=true&resourceVersion={since}&timeoutSeconds=2"
        return [json.loads(line) for line in self._cluster.kubectl("get", "--raw", watch).stdout.splitlines()]


def assert_serves(moment, client_ca):
    """Judges with none of the operator's code. Gives the Secret's name and its certificate's issuer."""
    [gateway] = [obj for ref, obj in moment.items() if ref.kind == stand_ins.GATEWAY]
    [server] = gateway["spec"]["servers"]
    name = server["tls"]["credentialName"]
    pair = issuing.KeyPair.from_secret_data(moment[kinds.SECRET.named(name, names.ISTIO_NAMESPACE)]["data"])
    assert pair.key.public_key() == pair.certificate.public_key()
    [host] = server["hosts"]
    assert hosts_of(pair.certificate) in ([host], [f"*.{host.partition('.')[2]}"])
    assert pair.certificate.not_valid_before_utc < datetime.now(UTC) < pair.certificate.not_valid_after_utc
    trusted = moment[kinds.SECRET.named(f"{name}-cacert", names.ISTIO_NAMESPACE)]["data"]["cacert"]
    assert base64.b64decode(trusted).decode() == client_ca
    return name, issuer_of(pair.certificate)


def hosts_of(certificate):
    alternatives = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName)
    return alternatives.value.get_values_for_type(x509.DNSName)


def issuer_of(certificate):
    return certificate.issuer.rfc4514_string().removeprefix("CN=")
