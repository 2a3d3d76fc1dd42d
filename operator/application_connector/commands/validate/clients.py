"""Judges the ApplicationClients among the files by the operator's rules."""

from collections.abc import Mapping
from datetime import datetime

from application_connector.api.clients import ClientState
from application_connector.api.problems import Severity
from application_connector.commands.validate.report import FileReason, Manifest, ValidationReport
from application_connector.errors import shown
from application_connector.kube.objects import Object
from application_connector.module.trust.clients import EXPIRING, judge_clients

_REASONS: dict[ClientState | None, tuple[FileReason, Severity]] = {
    ClientState.INVALID: (FileReason.CLIENT_INVALID, Severity.ERROR),
    ClientState.EXPIRED: (FileReason.CLIENT_EXPIRED, Severity.ERROR),
    ClientState.PENDING: (FileReason.CLIENT_NOT_YET_VALID, Severity.NOTE),
}


def check_clients(
    manifests: list[Manifest],
    applications: Mapping[str, Object],
    is_complete: bool,
    now: datetime,
    report: ValidationReport,
) -> None:
    named = {each.text("spec", "application") for each in manifests}
    # What a cluster adds, such as the UID that ties a client to its Application, means nothing in a file.
    stand_ins = {
        name: {"metadata": {"uid": ""}, "spec": applications.get(name, {}).get("spec")}
        for name in (named & applications.keys() if is_complete else named)
    }
    clients = [{"metadata": {}, "spec": each.obj["spec"]} for each in manifests]
    for manifest, client in zip(manifests, judge_clients(clients, stand_ins, now), strict=True):
        for key in ("certificate", "issuer"):
            if "PRIVATE KEY" in manifest.text("spec", key):
                message = "It holds a private key, which must not be in git; issue another client"
                report.add(manifest, FileReason.FIELD_INVALID, f"spec.{key}", message)
        field = "spec.application" if client.message.startswith("The Application ") else "spec.certificate"
        if client.state in _REASONS:
            reason, severity = _REASONS[client.state]
            report.add(manifest, reason, field, client.message, severity)
        elif client.message == EXPIRING:
            report.add(manifest, FileReason.CLIENT_EXPIRING, field, client.message, Severity.WARNING)
        if not client.has_ended and (name := manifest.text("spec", "application")) not in applications:
            why = "is not among the files; --against-cluster looks for it in the cluster"
            report.skip(manifest, f"The Application {shown(name)} {why}", "spec.application")
