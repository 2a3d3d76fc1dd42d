"""The operator as a pod runs it: with the image's packages and a mounted ServiceAccount. Needs `unshare`."""

import os

import yaml

from application_connector.sandbox.workspace import LOOPBACK
from tests.harness import ROOT
from tests.harness.operator import Operator

PYTHON = ROOT / ".venv/pod/bin/python"
"""Made by `make bench`."""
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

    def spawn(self, *arguments, env, kubeconfig):
        self._files[0].write_text(yaml.safe_load(kubeconfig.read_text())["users"][0]["user"]["token"])
        inherited = {name: value for name, value in os.environ.items() if name != "KUBECONFIG"}
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, *self._files]
        command += [PYTHON, *self.command_line()[1:], *arguments]
        return self._plane.workspace.spawn(self.name, command, inherited | self._env | env)
