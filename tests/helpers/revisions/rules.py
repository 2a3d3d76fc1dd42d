from application_connector.module import refs
from application_connector.module.inventory import RolledBack
from application_connector.module.revisions.revision import (
    RevisionData,
    StoredRevision,
    revision_ref,
)

ROLLBACK, PAUSED = {"onFailure": "Rollback"}, {"paused": True}


def deployment(ref, image, **env):
    container = {"image": image, "env": [{"name": name, "value": value} for name, value in env.items()]}
    return ref.new(spec={"template": {"spec": {"containers": [container]}}})


def revision(name, number, ready=None, *, source=None, gateway=None, spec=None):
    objects = [deployment(refs.GATEWAY, gateway or name)]
    data = RevisionData.of(objects, digest=name, source=source or name, version="1", spec=spec or {name: 1})
    return StoredRevision(revision_ref(name, data.source), number, ready, None, data)


GOOD, BAD = revision("good", 2, 2), revision("bad", 3)
RECORD = RolledBack(source="bad", reconcile_now="1", failed="bad", to=GOOD.ref.name, cause="It failed.")
