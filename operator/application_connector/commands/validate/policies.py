"""The checks of a ConnectorPolicy beyond its schema."""

from collections.abc import Iterator
from datetime import datetime

from application_connector.commands.validate.applications import Definition, check_definitions
from application_connector.commands.validate.connectors import never_served
from application_connector.commands.validate.report import FileReason, Manifest, ValidationReport
from application_connector.commands.validate.secrets import ClusterContents, FileSecrets, FoundSecret, unseen
from application_connector.errors import ExplainedError
from application_connector.fleet import names
from application_connector.fleet.hub.assignments import PolicyRevision
from application_connector.fleet.items import NEVER_SYNCED
from application_connector.fleet.models import NamedApplication, PolicySpec
from application_connector.fleet.sync.trust import refuse_secret, refuse_setting
from application_connector.kube import kinds
from application_connector.kube.objects import Object, dig
from application_connector.module import refs

_LONGEST_NAME = 63
_NOT_LISTED = FoundSecret(
    f"is not in spec.secrets, so each cluster needs its own, with {names.ALLOW_LABEL}=true"
)


def check_policy(
    manifest: Manifest,
    secrets: FileSecrets,
    hub: ClusterContents | None,
    now: datetime,
    report: ValidationReport,
) -> None:
    if why := never_served(manifest.obj, names.HUB_NAMESPACE):
        report.add(manifest, FileReason.NEVER_SERVED, "metadata.namespace", why)
    spec = _spec_of(manifest.obj)
    for field, why in _refusals(manifest.name, spec):
        report.add(manifest, FileReason.FIELD_INVALID, field, why)

    listed = {}
    for index, name in enumerate(spec.secrets):
        ref, field = kinds.SECRET.named(name, names.HUB_NAMESPACE), f"spec.secrets[{index}]"
        found = secrets.find(ref, manifest.place, hub)
        if not found:
            message = f"{ref} does not exist; create it on the hub, or take it off the list"
            report.add(manifest, FileReason.SECRET_MISSING, field, message)
        for secret in found:
            if isinstance(secret.facts, str):
                report.skip(manifest, unseen(name, secret), field)
        listed[name] = found or [FoundSecret("is missing on the hub")]

    definitions = [
        Definition(
            manifest, refs.APPLICATION.named(each.name).new(spec=each.spec), f"spec.applications[{index}]"
        )
        for index, each in enumerate(spec.applications)
    ]
    check_definitions(definitions, [], lambda name, _: listed.get(name, [_NOT_LISTED]), now, report)


def _spec_of(policy: Object) -> PolicySpec:
    """Without validation: its fields were checked before, and unknown ones must not end the check."""
    return PolicySpec.model_construct(
        settings=dig(policy, "spec", "settings", default={}),
        secrets=dig(policy, "spec", "secrets", default=[]),
        applications=[
            NamedApplication.model_construct(name=each["name"], spec=dig(each, "spec", default={}))
            for each in dig(policy, "spec", "applications", default=[])
        ],
    )


def _refusals(name: str, spec: PolicySpec) -> Iterator[tuple[str, str]]:
    """The fields that the hub's API server, its controller or every cluster would refuse, and why."""
    if len(name) > _LONGEST_NAME:
        yield "metadata.name", f"It must have at most {_LONGEST_NAME} characters"
    try:
        PolicyRevision.of(name, spec)
    except ExplainedError as error:
        yield "spec", str(error)
    for setting in NEVER_SYNCED:
        if setting in spec.settings:
            yield f"spec.settings.{setting}", f"{refuse_setting(setting, ())} Leave it out"
    for index, secret in enumerate(spec.secrets):
        if why := refuse_secret(secret):
            yield f"spec.secrets[{index}]", why
        if secret in spec.secrets[:index]:
            yield f"spec.secrets[{index}]", "It is listed twice; keep one"
    for index, each in enumerate(spec.applications):
        if any(each.name == earlier.name for earlier in spec.applications[:index]):
            yield f"spec.applications[{index}].name", "It is listed twice; keep one"
        if dig(each.spec, "compassMetadata") is not None:
            why = "The runtime agent would delete the Application; leave it out"
            yield f"spec.applications[{index}].spec.compassMetadata", why
