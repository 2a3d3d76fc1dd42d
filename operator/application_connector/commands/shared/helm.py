"""Finds the helm that a command runs."""

import os
import shutil

from application_connector.render.helm import HELM_VARIABLE, Helm
from application_connector.sandbox.programs import cached_helm


def find_helm() -> Helm:
    """The configured helm, else the one on PATH, else one that a sandbox has fetched."""
    if os.environ.get(HELM_VARIABLE) or shutil.which("helm"):
        return Helm()
    cached = cached_helm()
    return Helm(str(cached) if cached else None)
