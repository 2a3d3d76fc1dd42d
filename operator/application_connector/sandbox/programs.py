"""The pinned builds of etcd, Kubernetes and Helm, and where they are cached."""

import os
from dataclasses import dataclass
from pathlib import Path


def cache_directory() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "application-connector"


@dataclass(frozen=True)
class Bundle:
    """Packages of one version, installed in a folder of their own."""

    name: str
    version: str
    packages: tuple[str, ...]
    """Each is pinned to `version`, unless it is written as NAME==VERSION."""

    @property
    def prefix(self) -> Path:
        return cache_directory() / f"{self.name}-{self.version}"

    @property
    def marker_file(self) -> Path:
        """Written last, so that an interrupted fetch does not count."""
        return self.prefix / ".complete"

    def program(self, name: str) -> Path:
        return self.prefix / "bin" / name

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


ETCD = Bundle("etcd", "3.4.16", ("etcd",))
KUBERNETES = Bundle("kubernetes", "1.34.3", ("kubernetes-server", "kubernetes-client"))
HELM = Bundle("helm", "4.2.0", ("kubernetes-helm",))


def cached_helm() -> Path | None:
    """The helm that a sandbox has fetched before, if any."""
    return HELM.program("helm") if HELM.marker_file.exists() else None
