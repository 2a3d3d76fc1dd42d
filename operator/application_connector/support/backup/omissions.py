"""What an unencrypted backup leaves out. Nothing stands in for a value, so nothing can be taken for one."""

import re
from typing import Any

from application_connector import refs
from application_connector.fleet.names import POLICY
from application_connector.kube import kinds
from application_connector.kube.objects import Kind, Object

_FREE_FORM = re.compile(r"metadata\.annotations")
_FREE_FORM_IN_THE_RESOURCE = re.compile(
    r"metadata\.annotations|spec\.(settings\.)?(patches|\w+\.(env|podAnnotations))"
)
_MORE_THAN_AN_ADDRESS = re.compile(r'@|[?#;][^\s"]')
_URL = re.compile(r'://[^\s"]*')


def without_credentials(obj: Object) -> tuple[Object, list[str]]:
    """A copy without the values that may hold a credential, and the fields that they were in."""
    if Kind.of(obj) == kinds.CRD:
        return obj, []
    free_form = _FREE_FORM_IN_THE_RESOURCE if Kind.of(obj) in (refs.CONNECTOR, POLICY) else _FREE_FORM
    fields: list[str] = []

    def clean(value: Any, path: str) -> Any:
        if isinstance(value, dict):
            below = {key: f"{path}.{key}".lstrip(".") for key in value}
            dropped = [key for key in value if value[key] and free_form.fullmatch(below[key])]
            fields.extend(below[key] for key in dropped)
            return {key: clean(value[key], below[key]) for key in value if key not in dropped}
        if isinstance(value, list):
            return [clean(item, f"{path}[{index}]") for index, item in enumerate(value)]
        if isinstance(value, str) and _may_hold_a_credential(value, path):
            # All of it, since a URL without its query may lead somewhere else. Some are required fields.
            fields.append(path)
            return ""
        return value

    return clean(obj, ""), fields


def _may_hold_a_credential(text: str, path: str) -> bool:
    urls = [text] if path.lower().endswith("url") else _URL.findall(text)
    return any(map(_MORE_THAN_AN_ADDRESS.search, urls))
