"""A release, taken from git into a folder. It runs on this environment's dependencies.

release = check_out(folder)
with running_cluster(programs, release.access_manifest()) as cluster:
    Operator(cluster).start(env=release.env)
    release.program("status", on=cluster)
"""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.harness import ROOT
from tests.harness.program import program

COMMITS = {
    "2.0.0": "1510626e244859dba065edd00732709994b02e40",
    "2.1.0": "3d9cd63d056ae7291d0796dbf60018457e7fd0b6",
}
LATEST = "2.1.0"

_ACCESS_KINDS = {
    "CustomResourceDefinition",
    "ServiceAccount",
    "ClusterRole",
    "ClusterRoleBinding",
    "Role",
    "RoleBinding",
}


@dataclass(frozen=True)
class Release:
    version: str
    folder: Path

    @property
    def env(self):
        """Makes a process run the release's code, which finds its own charts and CRDs, as its image does."""
        return {"PYTHONPATH": str(self.folder / "operator")}

    def program(self, *arguments, env=None, **options):
        """As `program`, with the release's code."""
        return program(*arguments, env=self.env | (env or {}), **options)

    def access_manifest(self):
        """Its CRD, and its manager's ServiceAccount and RBAC."""
        result = self.program("manifests")
        assert result.returncode == 0, result.stderr
        return [obj for obj in yaml.safe_load_all(result.stdout) if obj["kind"] in _ACCESS_KINDS]


def check_out(folder, version=LATEST):
    """Extracts the release into an empty folder."""
    archive = subprocess.run(["git", "archive", COMMITS[version]], cwd=ROOT, capture_output=True)
    if archive.returncode:
        raise RuntimeError(
            f"Cannot read release {version} from git ({archive.stderr.decode().strip()}); "
            "in a shallow clone, run `git fetch --unshallow`."
        )
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return Release(version, Path(folder))
