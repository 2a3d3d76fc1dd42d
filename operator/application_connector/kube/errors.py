"""What can go wrong with a request."""

from application_connector.errors import ExplainedError


class KubeError(ExplainedError):
    """A request had no usable answer. That never means that an object is absent."""


class CredentialsError(KubeError):
    """There is no telling which server to ask, or as whom."""


class UnreachableError(KubeError):
    """The server gave no answer."""


class NotLeaderError(KubeError):
    """A write was held back, because another process may hold the Lease."""


class ApiError(KubeError):
    """The server said no."""

    def __init__(self, status: int, message: str, fields: tuple[str, ...] = ()) -> None:
        self.status = status
        self.message = message
        self.fields = fields
        """The fields that the server objected to, if it named any."""
        super().__init__(message + self._remedy())

    def _remedy(self) -> str:
        if self.status == 401:
            return (
                ": the API server refused the credentials; log in again, or check the kubeconfig and context"
            )
        if self.status == 403 and " cannot " in self.message:
            return "; grant that permission"
        return ""


class NotFoundError(ApiError):
    """The object, its namespace or its whole kind is absent."""


class ConflictError(ApiError):
    """The object exists already, or has changed since it was read."""


def api_error(status: int, body: object) -> ApiError:
    """The error for a Status object, or for whatever a proxy sent in its place."""
    details = body if isinstance(body, dict) else {}
    message = details.get("message") or f"the API server answered with HTTP status {status}"
    causes = (details.get("details") or {}).get("causes") or []
    fields = tuple(cause["field"] for cause in causes if "field" in cause)
    kind = {404: NotFoundError, 409: ConflictError}.get(status, ApiError)
    return kind(status, " ".join(message.split()), fields)
