"""Moves one channel of an existing ModuleReleaseMeta. `kubectl apply` drops those that a file lacks."""

import json
from pathlib import Path

from application_connector.api import names
from application_connector.errors import ExplainedError
from application_connector.kube.documents import UnreadableError, parse_documents
from application_connector.kube.objects import Object, dig, omit, pick

_MOST_BYTES = 2**18
_REMEDY = f"save what `kubectl -n kcp-system get modulereleasemeta {names.MODULE} -o yaml` prints"


def read_release_meta(path: Path) -> Object:
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise ExplainedError(f"Cannot read {path} ({error.strerror}); {_REMEDY}.") from error
    if len(content) > _MOST_BYTES:
        raise ExplainedError(f"{path} is over {_MOST_BYTES // 1024} KiB; {_REMEDY}.")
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
    metadata = ours["metadata"] | pick(existing["metadata"], "namespace", "labels")
    annotations = dig(existing, "metadata", "annotations", default={})
    if annotations := omit(annotations, "kubectl.kubernetes.io/last-applied-configuration"):
        metadata["annotations"] = annotations
    channels = {each["channel"]: each for meta in (existing, ours) for each in meta["spec"]["channels"]}
    spec = existing["spec"] | ours["spec"] | {"channels": list(channels.values())}
    return ours | {"metadata": metadata, "spec": spec}
