"""The operator as a pod runs it: with a mounted ServiceAccount and no kubeconfig. Needs Linux's `unshare`."""

import os

import yaml

from application_connector.sandbox.workspace import LOOPBACK
from tests.harness.operator import Operator

_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
_MOUNT = f"""
mount -t tmpfs none /var/run && mkdir -p {_ACCOUNT} && cp "$0" {_ACCOUNT}/token &&
cp "$1" {_ACCOUNT}/ca.crt && shift && exec "$@"
"""


class OperatorPod(Operator):
    def __init__(self, cluster, env=None):
        super().__init__(cluster)
        self._files = cluster.plane.workspace.write("token", ""), cluster.plane.ca_file
        self._env = {"KUBERNETES_SERVICE_HOST": LOOPBACK, "KUBERNETES_SERVICE_PORT": str(cluster.plane.port)}
        self._env |= env or {}

    def spawn(self, kubeconfig, arguments=(), env=None):
        self._files[0].write_text(yaml.safe_load(kubeconfig.read_text())["users"][0]["user"]["token"])
        inherited = {name: value for name, value in os.environ.items() if name != "KUBECONFIG"}
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, *self._files]
        command += [*self.command_line(), *arguments]
        return self._plane.workspace.spawn(self.name, command, inherited | self._env | (env or {}))
