"""Fields that were added by hand under the Go manager, and that the spec should take over."""

from application_connector.lifecycle.kept import explain_kept
from application_connector.support.diagnose.remarks import Remarks, note
from application_connector.support.diagnose.scene import Scene


async def check_takeover(scene: Scene) -> Remarks:
    for explanation in explain_kept((await scene.memory()).kept):
        yield note(explanation)
