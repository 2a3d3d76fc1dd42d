"""The links in the order in which they depend on each other, and the walk along them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from application_connector.errors import sentence
from application_connector.kube.errors import KubeError
from application_connector.kube.objects import Object
from application_connector.support.diagnose.applications import check_applications
from application_connector.support.diagnose.certificates import check_certificate, check_client_ca
from application_connector.support.diagnose.compass import check_compass
from application_connector.support.diagnose.domain import check_domain
from application_connector.support.diagnose.fleet import check_fleet
from application_connector.support.diagnose.istio import check_istio
from application_connector.support.diagnose.manager import check_operator
from application_connector.support.diagnose.publisher import check_publisher
from application_connector.support.diagnose.remarks import Level, Remark, Remarks
from application_connector.support.diagnose.resource import check_resource
from application_connector.support.diagnose.scene import Scene
from application_connector.support.diagnose.sidecars import check_sidecars
from application_connector.support.diagnose.takeover import check_takeover
from application_connector.support.diagnose.workloads import check_workloads

Check = Callable[[Scene], Remarks]

# A check that has nothing to say is left out of the report.
CHECKS: dict[str, Check] = {
    "operator": check_operator,
    "resource": check_resource,
    "istio": check_istio,
    "workloads": check_workloads,
    "sidecars": check_sidecars,
    "domain": check_domain,
    "certificate": check_certificate,
    "client-ca": check_client_ca,
    "publisher": check_publisher,
    "compass": check_compass,
    "applications": check_applications,
    "takeover": check_takeover,
    "fleet": check_fleet,
}


@dataclass(frozen=True)
class Diagnosis:
    checks: dict[str, list[Remark]]
    """Each check's remarks, worst first."""

    def count(self, level: Level) -> int:
        return sum(remark.level == level for remarks in self.checks.values() for remark in remarks)

    def to_json(self) -> Object:
        return {
            "problems": self.count(Level.PROBLEM),
            "checks": [
                {
                    "name": name,
                    "level": remarks[0].level.value,
                    "remarks": [{"level": each.level.value, "message": each.message} for each in remarks],
                }
                for name, remarks in self.checks.items()
            ],
        }


async def walk(scene: Scene, track: Callable[[list[str]], Iterable[str]] = iter) -> Diagnosis:
    """A failed read makes its check unknown, and is among the reader's failures."""
    checks = {name: await _run(CHECKS[name], scene) for name in track(list(CHECKS))}
    return Diagnosis({name: remarks for name, remarks in checks.items() if remarks})


async def _run(check: Check, scene: Scene) -> list[Remark]:
    remarks = []
    try:
        async for remark in check(scene):
            remarks.append(remark)
    except KubeError as error:
        remarks.append(Remark(Level.UNKNOWN, sentence(error)))
    return sorted(remarks, key=lambda remark: list(Level).index(remark.level))
