"""The fields of a kubeconfig file, and its parser."""

import base64
import codecs
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from application_connector.errors import printable
from application_connector.kube.documents import Limits, UnreadableError, iter_documents

LARGEST_FILE = 16 * 2**20
# kubectl lets the last of two equal keys win, as in two kubeconfigs joined with `cat`.
_LIMITS = Limits(values=2_000_000, characters=LARGEST_FILE, unique_keys=False)


def _decode(value: object) -> bytes:
    try:
        return base64.b64decode("".join(str(value).split()), validate=True)
    except ValueError:
        raise ValueError("should be base64") from None


Base64 = Annotated[bytes, BeforeValidator(_decode)]


class Section(BaseModel):
    """As for kubectl, an unknown field is skipped, and null means unset."""

    model_config = ConfigDict(
        alias_generator=lambda name: name.replace("_", "-"), frozen=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: object) -> object:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


class Named(Section):
    name: str = ""


class Extension(Named):
    extension: Any = None


class ClusterSection(Section):
    server: str = ""
    tls_server_name: str = ""
    insecure_skip_tls_verify: bool = False
    certificate_authority: str = ""
    certificate_authority_data: Base64 = b""
    proxy_url: str = ""
    disable_compression: bool = False
    extensions: list[Extension] = []


class ExecVariable(Section):
    name: str = ""
    value: str = ""


class ExecSection(Section):
    model_config = ConfigDict(alias_generator=to_camel)

    api_version: str = ""
    command: str = ""
    args: list[str] = []
    env: list[ExecVariable] = []
    install_hint: str = ""
    provide_cluster_info: bool = False
    interactive_mode: str = ""


class OidcSection(Section):
    idp_issuer_url: str = ""
    idp_certificate_authority: str = ""
    idp_certificate_authority_data: Base64 = b""
    client_id: str = ""
    client_secret: str = ""
    id_token: str = ""
    refresh_token: str = ""


class AuthProvider(Named):
    config: OidcSection = OidcSection()


class UserSection(Section):
    client_certificate: str = ""
    client_certificate_data: Base64 = b""
    client_key: str = ""
    client_key_data: Base64 = b""
    token: str = ""
    token_file: str = Field("", alias="tokenFile")
    username: str = ""
    password: str = ""
    auth_provider: AuthProvider | None = None
    exec: ExecSection | None = None
    as_user: str = Field("", alias="as")
    as_uid: str = ""
    as_groups: list[str] = []
    as_user_extra: dict[str, list[str]] = {}


class ContextSection(Section):
    cluster: str = ""
    user: str = ""


class NamedCluster(Named):
    cluster: ClusterSection = ClusterSection()


class NamedUser(Named):
    user: UserSection = UserSection()


class NamedContext(Named):
    context: ContextSection = ContextSection()


class KubeconfigFile(Section):
    api_version: Literal["v1", ""] = Field("", alias="apiVersion")
    kind: Literal["Config", ""] = ""
    current_context: str = ""
    clusters: list[NamedCluster] = []
    users: list[NamedUser] = []
    contexts: list[NamedContext] = []


def documents(content: bytes) -> Iterator[Any]:
    """A ValueError never quotes the content, which holds credentials."""
    is_utf_16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_utf_16 else "utf-8-sig")
        if "\0" in text:
            raise UnicodeError  # UTF-16 without a byte order mark.
        yield from iter_documents(text, _LIMITS)
    except UnicodeError:
        raise ValueError("it is not YAML in UTF-8 or UTF-16") from None
    except UnreadableError as error:
        raise ValueError(str(error).partition("; ")[0]) from None


def first_document(content: bytes) -> Any:
    """kubectl reads no further."""
    return next(documents(content), None) or {}


def parse(content: bytes) -> KubeconfigFile:
    try:
        file = KubeconfigFile.model_validate(first_document(content))
    except ValidationError as error:
        raise ValueError(_first_mistake(error)) from None
    for kind in ("clusters", "users", "contexts"):
        seen = set()
        for entry in getattr(file, kind):
            if entry.name in seen:
                raise ValueError(f"two {kind} are named {printable(entry.name)}")
            seen.add(entry.name)
    return file


def _first_mistake(error: ValidationError) -> str:
    mistake = error.errors()[0]
    path = printable(".".join(map(str, mistake["loc"]))) or "it"
    message = "should be a map" if mistake["type"] == "model_type" else mistake["msg"]
    return f"{path} {message.removeprefix('Input ').removeprefix('Value error, ')}"
