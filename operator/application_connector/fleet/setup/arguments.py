"""Validates the command-line arguments, before anything changes. No I/O."""

import re
import ssl
from collections.abc import Iterable
from urllib.parse import urlsplit

from application_connector.api.identifiers import is_label_key
from application_connector.api.mistakes import closest
from application_connector.api.openapi import fields, structural_schema
from application_connector.api.spec import Spec
from application_connector.errors import ExplainedError
from application_connector.fleet import names
from application_connector.fleet.items import NEVER_SYNCED
from application_connector.fleet.models import DNS_LABEL
from application_connector.kube.credentials import Credentials
from application_connector.render.manifest import IMAGE_NAME

MAX_NAME_LENGTH = 63 - len(names.CLUSTER_NAMESPACE_PREFIX)
_LABEL_VALUE = re.compile("([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?")


def check_name(name: str) -> None:
    if len(name) > MAX_NAME_LENGTH or not re.fullmatch(DNS_LABEL, name):
        raise ExplainedError(
            f"{name!r} cannot name a cluster; use up to {MAX_NAME_LENGTH} lower-case letters, digits and "
            "dashes, such as prod-eu-1."
        )


def check_image(image: str | None) -> None:
    if image is not None and not IMAGE_NAME.fullmatch(image):
        raise ExplainedError(
            f"--image {image!r} names no image; write it like example.com/team/operator:1.0."
        )


def parse_labels(pairs: Iterable[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (is_label_key(key) and equals and _LABEL_VALUE.fullmatch(value)):
            raise ExplainedError(f"--label {pair!r} is no Kubernetes label; write it like env=prod.")
        if labels.setdefault(key, value) != value:
            raise ExplainedError(f"--label gives {key} two values; keep one.")
    return labels


def parse_allowed(paths: Iterable[str]) -> list[str]:
    # A list is one setting, so nothing inside it has a path.
    every = fields(structural_schema(Spec), "spec")
    known = {path.removeprefix("spec."): field for path, field in every if "[]" not in path}
    maps = tuple(f"{path}." for path, field in known.items() if "additionalProperties" in field)
    allowed = sorted({path.removeprefix("spec.") for path in paths})
    for path in allowed:
        if path in NEVER_SYNCED:
            raise ExplainedError(f"{path} belongs to each cluster alone; leave out --allow {path}.")
        if path not in known and not (path.startswith(maps) and path not in maps):
            guess = closest(path, known)
            remedy = f"did you mean {guess}?" if guess else "name one, such as appGateway.image."
            raise ExplainedError(f"--allow {path!r} is no field of the ApplicationConnector's spec; {remedy}")
    return allowed


def check_hub(credentials: Credentials, url: str | None) -> None:
    """A cluster obeys its hub and sends it a token, so it must be able to tell that it is the hub."""
    if credentials.tls.verify_mode == ssl.CERT_NONE:
        raise ExplainedError(
            "The hub's kubeconfig has insecure-skip-tls-verify, so the cluster could not tell its hub from "
            "an impostor; put the hub's certificate-authority there instead."
        )
    if not _is_https(credentials.server):
        raise ExplainedError("The hub's kubeconfig names a server without https; use one that has it.")
    if url is not None and not _is_https(url):
        raise ExplainedError("--hub-url is no plain https URL; write it like https://hub.example.com:6443.")


def _is_https(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_extras = parts.username or parts.query or parts.fragment or re.search(r"\s", url)
        return parts.scheme == "https" and bool(parts.hostname) and parts.port != 0 and not has_extras
    except ValueError:
        return False
