"""Names, hosts and image references, as Kubernetes and registries take them."""

import re
from typing import Annotated

from pydantic import Field

from application_connector.api.rules import Rule

_WORD = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_DNS_NAME = rf"{_WORD}(\.{_WORD})*"
_PORT = "([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])"
_PATH = "(/[a-z0-9]+([._-]+[a-z0-9]+)*)*"
_REGISTRY = rf"[a-zA-Z0-9]+([._-]+[a-zA-Z0-9]+)*(:[0-9]{{1,5}})?{_PATH}"
_LABEL_VALUE = "[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?"
_LABEL_KEY = f"({_DNS_NAME}/)?{_LABEL_VALUE}"
_LONG_PREFIX = "[^/]{254}"

OBJECT_NAME = Rule.matching(
    _DNS_NAME,
    "must be a name of lower-case letters, digits, dashes and dots, with no namespace, such as my-name",
)
NAMESPACE_NAME = Rule.matching(
    _WORD, "must be a name of lower-case letters, digits and dashes, such as my-namespace"
)

ObjectName = Annotated[str, Field(max_length=253, examples=["my-name"]), OBJECT_NAME]
LabelValue = Annotated[
    str,
    Field(max_length=63, examples=["blue"]),
    Rule.matching(
        f"({_LABEL_VALUE})?", "must be empty, or letters and digits with - _ or . between them, such as blue"
    ),
]
Host = Annotated[
    str,
    Field(max_length=259),
    Rule.matching(
        f"{_DNS_NAME}(:{_PORT})?",
        "must be a host in lower case, perhaps with a port, and with no scheme or path,"
        " such as publisher.my-namespace:8080",
    ),
]
Registry = Annotated[
    str,
    Field(max_length=200, examples=["mirror.example.com/kyma"]),
    Rule.matching(
        _REGISTRY,
        "must be a registry, perhaps with a path, and with no scheme or final slash,"
        " such as mirror.example.com/kyma",
    ),
]
Image = Annotated[
    str,
    Field(max_length=512, examples=["mirror.example.com/kyma/name:1.3.4"]),
    Rule.matching(
        rf"{_REGISTRY}(:\w[-.\w]{{0,127}})?(@sha256:[0-9a-f]{{64}})?",
        "must be an image reference with no scheme, such as mirror.example.com/kyma/name:1.3.4",
    ),
]


def is_label_key(text: str) -> bool:
    return bool(not re.match(_LONG_PREFIX, text) and re.fullmatch(_LABEL_KEY, text))


def cel_is_label_key(text: str) -> str:
    return f"{text}.matches(r'^{_LABEL_KEY}$') && !{text}.matches('^{_LONG_PREFIX}')"
