"""Kubernetes Events."""

from dataclasses import dataclass
from datetime import datetime

from application_connector.kube import kinds
from application_connector.kube.objects import Object, Ref, timestamp

_LONGEST_MESSAGE = 1024


@dataclass(frozen=True)
class Event:
    reason: str
    message: str
    is_warning: bool = False

    def about(self, obj: Object, component: str, now: datetime) -> Object:
        """The object to create."""
        ref = Ref.of(obj)
        return {
            "apiVersion": kinds.EVENT.api_version,
            "kind": kinds.EVENT.name,
            "metadata": {"generateName": f"{ref.name}-", "namespace": ref.namespace or "default"},
            "involvedObject": {
                "apiVersion": ref.kind.api_version,
                "kind": ref.kind.name,
                "namespace": ref.namespace,
                "name": ref.name,
                "uid": obj["metadata"]["uid"],
            },
            "type": "Warning" if self.is_warning else "Normal",
            "reason": self.reason,
            "message": self.message[:_LONGEST_MESSAGE],
            "source": {"component": component},
            "firstTimestamp": timestamp(now),
            "lastTimestamp": timestamp(now),
            "count": 1,
        }


ObjectEvent = tuple[Object, Event]
"""An Event, and the object that it is about."""
