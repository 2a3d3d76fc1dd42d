"""Pinned programs that only the tests need. Each is fetched on first use."""

from application_connector.sandbox.download import ensure_programs, fetch
from application_connector.sandbox.programs import HELM, KUBERNETES, Bundle

_HELM_3 = Bundle("helm", "3.19.0", ("kubernetes-helm",))
_TOOLS = {
    "actionlint": Bundle("actionlint", "1.7.12", ("actionlint",)),
    "buildah": Bundle("buildah", "1.43.0", ("buildah", "netavark==1.17.2")),
}


class Programs:
    def __init__(self):
        self.api_server = KUBERNETES.program("kube-apiserver")
        self.kubectl = KUBERNETES.program("kubectl")
        self.helm = HELM.program("helm")

    @property
    def helm3(self):
        fetch(_HELM_3)
        return _HELM_3.program("helm")


def ensure_test_programs():
    ensure_programs()
    return Programs()


def ensure_tool(name):
    fetch(_TOOLS[name])
    return _TOOLS[name].program(name)
