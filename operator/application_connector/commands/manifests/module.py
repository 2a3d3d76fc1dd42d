"""The files that deliver the operator as a Kyma module."""

import json
import re
from pathlib import Path

import jinja2

from application_connector import __version__, bundled
from application_connector.api import names
from application_connector.errors import ExplainedError
from application_connector.kube.documents import (
    UnreadableError,
    dump_documents,
    load_documents,
    parse_documents,
)
from application_connector.kube.objects import Object, dig, omit, pick
from application_connector.render.helm import Helm
from application_connector.render.manifest import HOST_PATTERN, install_manifest

MANIFEST_FILE = "application-connector-manager.yaml"

_META_FILE = "module-release-meta.yaml"
_TEMPLATED_FILES = (
    "default-cr.yaml",
    "icon.svg",
    "module-config.yaml",
    _META_FILE,
    "module-template.yaml",
)
_REPOSITORY = "https://github.com/kyma-project/application-connector-operator"
_FOLDER_URL = re.compile(rf"https://{HOST_PATTERN}(/([\w.~+@:=/-]|%[0-9A-Fa-f]{{2}})*)?", re.ASCII)

_MAX_META_BYTES = 2**18
_REMEDY = f"save what `kubectl -n kcp-system get modulereleasemeta {names.MODULE} -o yaml` prints"


async def release_files(
    helm: Helm, image: str | None = None, base_url: str | None = None, release_meta: Path | None = None
) -> dict[str, str]:
    """The text of each file, by its name.

    `base_url` is where they will all be published, and `release_meta` has the channels that exist today.
    """
    if base_url is None:
        base_url = f"{_REPOSITORY}/releases/download/{__version__}"
    if not _FOLDER_URL.fullmatch(base_url):
        raise ExplainedError(
            f"{base_url!r} is not the https URL of a folder, which Kyma's tools need; "
            f"write it like https://github.com/you/operator/releases/download/{__version__}."
        )
    manifest = await install_manifest(helm, image)
    _require_version_as_tag(manifest[-1])
    files = {MANIFEST_FILE: dump_documents(manifest), **_from_templates(base_url.rstrip("/"))}
    if release_meta:
        [ours] = load_documents(files[_META_FILE])
        files[_META_FILE] = dump_documents([move_channel(read_release_meta(release_meta), ours)])
    return files


def _require_version_as_tag(manager: Object) -> None:
    image = manager["spec"]["template"]["spec"]["containers"][0]["image"]
    if not image.endswith(f":{__version__}"):
        raise ExplainedError(
            f"Kyma reads the module's version from the end of the image's name, and {image} does not end in "
            f":{__version__}; push the image with that tag, and name it without a digest."
        )


def _from_templates(base_url: str) -> dict[str, str]:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled.MODULE_TEMPLATE),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        lstrip_blocks=True,
        trim_blocks=True,
    )
    context = {
        "names": names,
        "version": __version__,
        "component": f"kyma-project.io/module/{names.MODULE}",
        "repository": _REPOSITORY,
        "documentation": f"{_REPOSITORY}/blob/main/README.md",
        "base_url": base_url,
        "manifest_file": MANIFEST_FILE,
    }
    try:
        return {name: environment.get_template(f"{name}.j2").render(context) for name in _TEMPLATED_FILES}
    except jinja2.TemplateNotFound as error:
        raise ExplainedError(
            f"The template {error.name} is missing from {bundled.MODULE_TEMPLATE}; "
            "restore it, or install application-connector again."
        ) from error


def read_release_meta(path: Path) -> Object:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_META_BYTES + 1)
    except OSError as error:
        raise ExplainedError(f"Cannot read {path} ({error.strerror}); {_REMEDY}.") from error
    if len(content) > _MAX_META_BYTES:
        raise ExplainedError(f"{path} is over {_MAX_META_BYTES // 1024} KiB; {_REMEDY}.")
    try:
        [found] = parse_documents(content.decode(json.detect_encoding(content))) or [None]
    except (UnreadableError, ValueError) as error:
        raise ExplainedError(f"{path} is not one YAML document; {_REMEDY}.") from error
    match found:
        case {
            "kind": "ModuleReleaseMeta",
            "metadata": dict(metadata),
            "spec": {"moduleName": names.MODULE, "channels": list(channels)},
        } if all(isinstance(dig(each, "channel"), str) for each in channels):
            if isinstance(dig(metadata, "annotations", default={}), dict):
                return dict(found)
    raise ExplainedError(f"{path} is not the ModuleReleaseMeta of {names.MODULE} with channels; {_REMEDY}.")


def move_channel(existing: Object, ours: Object) -> Object:
    """Keeps the other channels, since `kubectl apply` drops those that a file lacks."""
    metadata = ours["metadata"] | pick(existing["metadata"], "namespace", "labels")
    annotations = dig(existing, "metadata", "annotations", default={})
    if annotations := omit(annotations, "kubectl.kubernetes.io/last-applied-configuration"):
        metadata["annotations"] = annotations
    channels = {each["channel"]: each for meta in (existing, ours) for each in meta["spec"]["channels"]}
    spec = existing["spec"] | ours["spec"] | {"channels": list(channels.values())}
    return ours | {"metadata": metadata, "spec": spec}
