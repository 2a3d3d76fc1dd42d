"""The tests' own way to the API server, through the package `kubernetes`, which shares no code with ours."""

import json
import re

from kubernetes.client import ApiClient, Configuration
from kubernetes.config import load_kube_config

from application_connector.kube.objects import Kind, Ref

FIELD_MANAGER = "tests"


class RefusedError(AssertionError):
    """The server said no. An AssertionError, so that `eventually` tries again."""

    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status = status
        self.message = message


class Api:
    def __init__(self, kubeconfig):
        configuration = Configuration()
        load_kube_config(str(kubeconfig), client_configuration=configuration)
        configuration.proxy = None  # It takes one from the environment, also for loopback.
        self._client = ApiClient(configuration)

    def request(self, method, path, body=None, content_type="application/json", **query):
        query = [(key, value) for key, value in query.items() if value]
        request = self._client.param_serialize(
            method,
            path,
            query_params=query,
            header_params={"Content-Type": content_type},
            body=body,
            auth_settings=["BearerToken"],
        )
        response = self._client.call_api(*request, _request_timeout=30)
        text, is_json = response.read().decode(), "json" in response.headers.get("Content-Type", "")
        answer = json.loads(text) if is_json else {"message": text}
        if response.status >= 300:
            raise RefusedError(response.status, answer.get("message", ""))
        return answer

    def get(self, ref):
        """The object, or None."""
        return self._unless_absent("GET", ref.path)

    def __getitem__(self, ref):
        """The object; a KeyError if it is absent, which `eventually` waits out."""
        if (obj := self.get(ref)) is None:
            raise KeyError(f"{ref} does not exist")
        return obj

    def __contains__(self, ref):
        return self.get(ref) is not None

    def list(self, kind, namespace="", *, labels="", fields=""):
        """Empty also if the kind is not served."""
        page = self._unless_absent("GET", kind.path(namespace), labelSelector=labels, fieldSelector=fields)
        identity = {"apiVersion": kind.api_version, "kind": kind.name}
        return [item | identity for item in page["items"]] if page else []

    def apply(self, obj, *, subresource="", manager=FIELD_MANAGER, dry_run=False):
        """A forced server-side apply. Unlike `create`, it is not delayed under a new CRD."""
        path = _below(Ref.of(obj), subresource)
        return self._write("PATCH", path, _as_yaml(obj), "apply-patch+yaml", manager, dry_run, force="true")

    def create(self, obj, *, manager=FIELD_MANAGER, dry_run=False):
        path = Kind.of(obj).path(obj["metadata"].get("namespace", ""))
        return self._write("POST", path, obj, "json", manager, dry_run)

    def replace(self, obj, *, subresource="", manager=FIELD_MANAGER, dry_run=False):
        return self._write("PUT", _below(Ref.of(obj), subresource), obj, "json", manager, dry_run)

    def patch(self, ref, change, *, subresource="", manager=FIELD_MANAGER, dry_run=False):
        """A merge patch for a dict, a JSON patch for a list."""
        style = "merge-patch+json" if isinstance(change, dict) else "json-patch+json"
        return self._write("PATCH", _below(ref, subresource), change, style, manager, dry_run)

    def delete(self, ref):
        """Does not wait for finalizers. An absent object is no error."""
        self._unless_absent("DELETE", ref.path)

    def _write(self, method, path, body, style, manager, dry_run, **query):
        query |= {"fieldManager": manager, "dryRun": dry_run and "All"}
        return self.request(method, path, body, f"application/{style}", **query)

    def _unless_absent(self, method, path, **query):
        try:
            return self.request(method, path, **query)
        except RefusedError as error:
            if error.status != 404:
                raise
            return None


def _below(ref, subresource):
    return f"{ref.path}/{subresource}" if subresource else ref.path


def _as_yaml(body):
    # The package would send JSON with escapes, but an apply is read as YAML,
    # which takes no escaped surrogate pairs and no raw control characters.
    text = json.dumps(body, ensure_ascii=False)
    return re.sub("[\x7f-\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)
