"""What `handback` says before it starts, and what to do after it. No I/O."""

from pydantic import Field

from application_connector.api.model import Model
from application_connector.commands.handback.blockers import client_ca_copy, find_blockers
from application_connector.commands.handback.installation import Installation
from application_connector.commands.handback.losses import find_losses, what_stays
from application_connector.kube.objects import Ref


class HandbackReport(Model):
    losses: list[str] = Field(title="Lost under the Go manager")
    created: list[str] = Field(title="To be created, as a copy of the client CA")
    deleted: list[str] = Field(title="To be deleted")
    kept: list[str] = Field(title="Kept")
    blockers: list[str] = Field(title="Reasons to refuse")

    def lines(self) -> list[str]:
        lines = []
        for name, field in type(self).model_fields.items():
            if items := getattr(self, name):
                lines += [f"{field.title}:", *(f"  - {item}" for item in items), ""]
        return lines


def report_on_handback(found: Installation) -> HandbackReport:
    copy, deleted = client_ca_copy(found), [*found.module_objects, *found.manifest_objects]
    return HandbackReport(
        losses=find_losses(found),
        created=[str(Ref.of(copy))] if copy else [],
        deleted=list(map(str, deleted)),
        kept=what_stays(found),
        # With nothing left to delete, there is nothing to refuse.
        blockers=find_blockers(found) if deleted else [],
    )


def next_steps(found: Installation) -> list[str]:
    """Helm goes first, since later it would delete the Go manager's objects of the same names."""
    helm = [f"helm uninstall {found.helm_release}"] if found.helm_release else []
    return [*helm, "kubectl apply --server-side --force-conflicts -f GO_MANIFEST"]
