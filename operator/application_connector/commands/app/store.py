"""Stores a change to an Application together with its Secrets, or leaves both as they were."""

import asyncio
import base64
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from application_connector.api import names
from application_connector.applications.secrets import secret_names
from application_connector.commands.app.edits import ApplicationEdit, find_api, new_application
from application_connector.commands.app.options import ApiName
from application_connector.commands.shared.resource import require_local, requiring_crd
from application_connector.errors import ExplainedError, listing, sentence, shown
from application_connector.kube import kinds
from application_connector.kube.client import Client
from application_connector.kube.errors import ConflictError, KubeError
from application_connector.kube.objects import Object, Ref, by_name, dig, is_terminating, pick
from application_connector.module import refs

# Not the operator's, which treats the fields of that manager as its own.
FIELD_MANAGER = "application-connector-app"
# On a Secret that `app add-api` made. Its value is the digest of the Application's and the API's names.
API_LABEL = "application-connector.kyma-project.io/api"
_ATTEMPTS = 8

Applications = dict[str, Object]
Editor = Callable[[Object, list[Object]], ApplicationEdit]
"""Gets the Application and all the others."""


@dataclass
class StoredChange:
    edit: ApplicationEdit
    before: Object
    written: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)

    @property
    def has_changed(self) -> bool:
        return bool(self.written or self.deleted or self.edit.application != self.before)


async def read_applications(client: Client) -> Applications:
    with requiring_crd(client, refs.APPLICATION):
        return by_name(await client.list(refs.APPLICATION))


def existing(applications: Applications, name: str) -> Object:
    if name not in applications:
        raise ExplainedError(
            f"There is no Application {shown(name)}; see `application-connector app list`, "
            "or make it with `application-connector app create`."
        )
    return applications[name]


def changeable(application: Object) -> Object:
    require_local(application)
    if is_terminating(application):
        raise ExplainedError(f"{Ref.of(application)} is being deleted; wait until it is gone.")
    return application


def edited(applications: Applications, name: str, edit: Editor) -> ApplicationEdit:
    others = [application for each, application in applications.items() if each != name]
    return edit(changeable(existing(applications, name)), others)


async def create_application(client: Client, name: str, *, dry_run: bool) -> tuple[Applications, bool]:
    """All Applications with this one among them, and whether it is new."""
    application = new_application(name)
    applications = await read_applications(client)
    if name not in applications:
        try:
            return applications | {name: application if dry_run else await client.create(application)}, True
        except ConflictError:
            applications = await read_applications(client)
    changeable(existing(applications, name))
    return applications, False


def new_secret(name: str, texts: Mapping[str, str]) -> Object:
    data = {key: base64.b64encode(text.encode()).decode() for key, text in texts.items()}
    return refs.module_secret(name).new(type="Opaque", data=data)


class ApiWriter:
    """The Secrets go first, so that the Application never names one that is absent."""

    def __init__(self, client: Client, api: ApiName) -> None:
        self._client, self._api = client, api
        self._written: dict[str, tuple[Object | None, Object]] = {}
        """By name: the Secret as it was, and as it was sent."""
        self._sent: StoredChange | None = None
        """Set while a write of the Application may have arrived."""

    async def store(self, edit: Editor, secrets: Iterable[Object] = ()) -> StoredChange:
        try:
            change = await self._write_until_stored(edit, list(secrets))
        except (ExplainedError, asyncio.CancelledError) as error:
            if (arrived := await self._undo(error)) is None or not isinstance(error, ExplainedError):
                raise
            change = arrived
        change.written = list(self._written)
        try:
            await self._prune(change)
        except KubeError as error:
            raise ExplainedError(
                f"The change is stored, but Secrets that it no longer needs may be left; run the command "
                f"again once this is fixed: {error}"
            ) from error
        return change

    async def _write_until_stored(self, edit: Editor, secrets: list[Object]) -> StoredChange:
        for _ in range(_ATTEMPTS):
            try:
                return await self._write(edit, secrets)
            except ConflictError:
                self._sent = None
        raise ExplainedError(
            f"The Application {self._api.application} or its Secrets keep changing; try again later."
        )

    async def _write(self, edit: Editor, secrets: list[Object]) -> StoredChange:
        """Each write carries the resourceVersion that was read, so nobody's edit is lost."""
        applications = await read_applications(self._client)
        change = StoredChange(
            edited(applications, self._api.application, edit), applications[self._api.application]
        )
        lives = [await self._own_secret(Ref.of(secret), applications) for secret in secrets]
        is_edited = change.edit.application != change.before
        if is_edited:
            await self._client.replace(change.edit.application, dry_run=True)
        for secret, live in zip(secrets, lives, strict=True):
            await self._write_secret(secret, live, change.before)
        if is_edited:
            self._sent = change
            await self._client.replace(change.edit.application)
        return change

    async def _own_secret(self, ref: Ref, applications: Applications) -> Object | None:
        live = await self._client.get(ref)
        if live and not self._is_own(live):
            raise ExplainedError(
                f"{ref} was not made by `app add-api`; change it where it comes from, or delete it first."
            )
        if live and is_terminating(live):
            raise ExplainedError(f"{ref} is being deleted; wait until it is gone.")
        api = find_api(applications[self._api.application], self._api)
        entry = api.entry if api else {}
        is_used_here = ref.name in (
            dig(entry, "credentials", "secretName"),
            entry.get("requestParametersSecretName"),
        )
        if not is_used_here and ref.name in _named(applications):
            raise ExplainedError(f"{ref} is in use by another API; choose another name for this one.")
        return live

    async def _write_secret(self, secret: Object, live: Object | None, application: Object) -> None:
        wanted = (live or secret) | {"data": dig(live, "data", default={}) | secret["data"]}
        # So that deleting the Application deletes its passwords.
        owner = pick(application, "apiVersion", "kind") | pick(application["metadata"], "name", "uid")
        owners = dig(live, "metadata", "ownerReferences", default=[])
        wanted["metadata"] = wanted["metadata"] | {
            "labels": dig(live, "metadata", "labels", default={}) | {API_LABEL: self._api.digest},
            "ownerReferences": owners if owner in owners else [*owners, owner],
        }
        if wanted != live:
            name = secret["metadata"]["name"]
            original, sent = self._written.get(name, (live, wanted))
            is_as_sent = dig(live, "data") == sent["data"]
            # Recorded first, since a write may arrive and its answer be lost.
            self._written[name] = (original if is_as_sent else live, wanted)
            await (self._client.replace if live else self._client.create)(wanted)

    async def _undo(self, cause: BaseException) -> StoredChange | None:
        """Reverts the Secrets. If the Application was written after all, returns that change instead."""
        if not self._written and not self._sent:
            return None
        try:
            applications = await read_applications(self._client)
            stored = dig(applications, self._api.application, "spec")
            if self._sent and stored == self._sent.edit.application["spec"]:
                return self._sent
            for name, (original, sent) in self._written.items():
                live = await self._client.get(refs.module_secret(name))
                if not live or live.get("data") != sent["data"] or not self._is_own(live):
                    continue
                if original:
                    await self._client.replace(live | {"data": original.get("data")})
                elif name not in _named(applications):
                    await self._delete(live)
        except ExplainedError as error:
            touched = [f"the Application {self._api.application}"] if self._sent else []
            touched += [str(refs.module_secret(name)) for name in self._written]
            raise ExplainedError(
                f"{sentence(str(cause) or 'Interrupted')} The command may have changed {listing(touched)}, "
                "and could not take that back; run it again."
            ) from error
        return None

    async def _prune(self, change: StoredChange) -> None:
        """Deletes this API's unused Secrets, including those that a killed run has left."""
        labelled = await self._client.list(
            kinds.SECRET, names.NAMESPACE, labels=f"{API_LABEL}={self._api.digest}", metadata_only=True
        )
        named = _named(await read_applications(self._client))
        for name, secret in by_name(labelled).items():
            if self._is_own(secret) and name not in named:
                await self._delete(secret)
                change.deleted.append(name)

    async def _delete(self, secret: Object) -> None:
        await self._client.delete(
            Ref.of(secret), preconditions=pick(secret["metadata"], "uid", "resourceVersion")
        )

    def _is_own(self, secret: Object) -> bool:
        """Checks the name too, since a user's copy of the Secret keeps the label."""
        has_label = dig(secret, "metadata", "labels", API_LABEL) == self._api.digest
        return has_label and self._api.is_secret_name(secret["metadata"]["name"])


def _named(applications: Applications) -> set[str]:
    return {name for application in applications.values() for name in secret_names(application.get("spec"))}
