"""The domain under which external systems reach the module."""

from application_connector.lifecycle.dependencies import find_domain
from application_connector.support.diagnose.remarks import Remarks, from_finding, needs
from application_connector.support.diagnose.scene import Scene


async def check_domain(scene: Scene) -> Remarks:
    yield from_finding(find_domain(scene.spec, scene.facts)[1]) if scene.spec else needs("a valid spec")
