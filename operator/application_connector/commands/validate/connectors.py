"""The checks of an ApplicationConnector beyond its schema."""

from application_connector.api import names
from application_connector.commands.validate.report import FileReason, Manifest, ValidationReport
from application_connector.errors import shown
from application_connector.kube.objects import Object, dig

_REFERENCES = ("tls.secretName", "tls.issuerRef", "clientTrust.secretNames", "appGateway.trustedCAs")


def never_served(obj: Object, served_in: str) -> str | None:
    """A namespace that is left out is filled in when the object is applied."""
    if (namespace := dig(obj, "metadata", "namespace") or served_in) == served_in:
        return None
    return (
        f"This {obj['kind']} is never served, since it is in the namespace {shown(namespace)}; "
        f"set metadata.namespace to {served_in}."
    )


def check_connector(manifest: Manifest, report: ValidationReport) -> None:
    if why := never_served(manifest.obj, names.NAMESPACE):
        report.add(manifest, FileReason.NEVER_SERVED, "metadata.namespace", why)
    if dig(manifest.obj, "spec", "patches"):
        report.skip(manifest, "The patches were not applied; `render -f` tries them", "spec.patches")
    for field in _REFERENCES:
        if dig(manifest.obj, "spec", *field.split(".")):
            report.skip(manifest, "What it names was not looked for; `diagnose` does that", f"spec.{field}")
