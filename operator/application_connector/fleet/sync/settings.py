"""Patches the fields that the hub sets, and no others, on the served ApplicationConnector."""

from collections.abc import Iterable
from typing import Any

from pydantic import Field

from application_connector.api import names as module
from application_connector.api.model import Model
from application_connector.engine.drift_backoff import DriftBackoff
from application_connector.fleet import names
from application_connector.fleet.items import SETTING, digest
from application_connector.fleet.metrics import DOWN, FleetMetrics
from application_connector.fleet.sync.accepted import APPLIED, ItemResult, blocked, failed, overridden
from application_connector.fleet.sync.store import Store
from application_connector.fleet.sync.trust import is_under, refuse_setting
from application_connector.kube.client import Client
from application_connector.kube.errors import ApiError
from application_connector.kube.objects import Object, Ref, dig

Setting = tuple[list[str], Any]
"""A path in the spec, and its value."""

KEEPS_DRIFTING = failed("Something in the cluster keeps undoing it; stop that, or keep it local.")
_NO_MODULE = failed(f"There is no {module.KIND} in {module.NAMESPACE}; create one.")
_KEPT_LOCAL = overridden(f"The annotation {names.KEEP_LOCAL_ANNOTATION} keeps it local.")
_UNKNOWN = failed("The cluster's CRD has no such field; upgrade the module there.")


class _UndoRecord(Model):
    """Stored for each synced setting, so that removing it restores the cluster's own value."""

    path: list[str]
    before: Any = None
    """The cluster's own value."""
    applied_digest: str | None = Field(default=None, alias="left")
    """A digest of the hub's value, once that was in place."""


class SettingsSync:
    def __init__(self, client: Client, store: Store, backoff: DriftBackoff, metrics: FleetMetrics) -> None:
        self._client, self._store, self._backoff, self._metrics = client, store, backoff, metrics

    async def sync(
        self, resource: Object | None, wanted: dict[str, Setting], to_delete: set[str], allowed: list[str]
    ) -> dict[str, ItemResult]:
        """Results by path. A setting in `to_delete` has one only if it could not be undone."""
        results, ours = {}, {}
        for name, setting in wanted.items():
            if refusal := refuse_setting(name, allowed):
                results[name] = blocked(refusal)
                self._forget([name])
            elif resource is None:
                results[name] = _NO_MODULE
            elif is_under(name, _local_paths(resource)):
                results[name] = _KEPT_LOCAL
                self._forget([name])
            else:
                results[name], ours[name] = APPLIED, setting
                record = _UndoRecord(path=setting[0], before=dig(resource, "spec", *setting[0]))
                self._store.owned.setdefault(_key(name), record.model_dump_json(by_alias=True))
        await self._store.save_owned()

        if resource:
            changes = ours | self._values_to_restore(resource, to_delete)
            due = {name: each for name, each in changes.items() if _differs(resource, each)}
            results |= await self._patch(resource, due)
        for name, (_, value) in ours.items():
            if results[name] == APPLIED:
                record = self._undo_record(name).model_copy(update={"applied_digest": digest(value)})
                self._store.owned[_key(name)] = record.model_dump_json(by_alias=True)
        self._forget(to_delete - results.keys())
        return results

    def _values_to_restore(self, resource: Object, to_delete: set[str]) -> dict[str, Setting]:
        """The earlier values of removed settings. A setting that somebody has changed since is left out."""
        records = {name: self._undo_record(name) for name in to_delete if _key(name) in self._store.owned}
        return {
            name: (record.path, record.before)
            for name, record in records.items()
            if record.applied_digest == digest(dig(resource, "spec", *record.path))
            and not is_under(name, _local_paths(resource))
        }

    def _undo_record(self, name: str) -> _UndoRecord:
        return _UndoRecord.model_validate_json(self._store.owned[_key(name)])

    def _forget(self, settings: Iterable[str]) -> None:
        for name in settings:
            self._store.owned.pop(_key(name), None)

    async def _patch(self, resource: Object, settings: dict[str, Setting]) -> dict[str, ItemResult]:
        """Returns a result for each setting that failed."""
        ref = Ref.of(resource)
        if not settings:
            return {}
        if self._backoff.is_paused(ref):
            return dict.fromkeys(settings, KEEPS_DRIFTING)
        generation = resource["metadata"]["generation"]
        # First all at once, since some are valid only together; then singly, so a bad one blocks no other.
        failures: dict[str, ItemResult] = {}
        for batch in [settings, *({name: each} for name, each in settings.items() if len(settings) > 1)]:
            try:
                resource = await self._client.patch(ref, _merge_patch(resource, batch))
            except ApiError as error:
                if error.status not in (400, 403, 422):
                    raise
                failures |= dict.fromkeys(batch, failed(str(error)))
                continue
            self._metrics.count(DOWN, "setting")
            for name, setting in batch.items():
                failures.pop(name, None)
                # A field that we unset may come back with its default, which is no failure.
                if setting[1] is not None and _differs(resource, setting):
                    failures[name] = _UNKNOWN
            if batch is settings:
                break
        if resource["metadata"]["generation"] != generation:  # A refused patch is not a repair.
            self._backoff.record_repair(ref, ())
        return failures


def _merge_patch(resource: Object, settings: dict[str, Setting]) -> Object:
    spec: Object = {}
    for (*parents, last), value in settings.values():
        block = spec
        for key in parents:
            block = block.setdefault(key, {})
        block[last] = value
    # With the resourceVersion, so that a keep-local annotation added just now stops the patch.
    return {"metadata": {"resourceVersion": resource["metadata"]["resourceVersion"]}, "spec": spec}


def _differs(resource: Object, setting: Setting) -> bool:
    path, value = setting
    return bool(dig(resource, "spec", *path) != value)


def _local_paths(resource: Object) -> list[str]:
    listed = dig(resource, "metadata", "annotations", names.KEEP_LOCAL_ANNOTATION, default="")
    return [path.strip().removeprefix("spec.") for path in listed.split(",") if path.strip()]


def _key(name: str) -> str:
    return f"{SETTING}/{name}"
