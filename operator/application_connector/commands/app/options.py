"""The validated flags of `app add-api`, and the API entry and Secret names derived from them."""

import hashlib
import json
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from application_connector.applications.routing import CREDENTIAL_KEYS, PARAMETER_KEYS, normalise
from application_connector.errors import ExplainedError, shown
from application_connector.kube.objects import Object

_PASSWORD_IN_URL = re.compile(r"@|[?&;#][^=&]*(password|passwd|pwd|secret|token|api[-_]?key)=", re.IGNORECASE)
_PARAMETERS = "parameters"


@dataclass(frozen=True)
class ApiName:
    application: str
    display_name: str

    @property
    def segment(self) -> str:
        return normalise(self.display_name)

    @property
    def digest(self) -> str:
        return _digest(self.application, self.segment)

    def secret_name(self, purpose: str, destinations: list[str]) -> str:
        """The digest keeps `a-b` with `c` apart from `a` with `b-c`."""
        return f"{self._stem}-{purpose.lower()}-{_digest(self.digest, *destinations)}"

    def is_secret_name(self, secret_name: str) -> bool:
        return bool(re.fullmatch(rf"{self._stem}-[a-z]+-[0-9a-f]{{12}}", secret_name))

    @property
    def _stem(self) -> str:
        return normalise(f"{self.application} {self.segment}").rstrip("-")


@dataclass(frozen=True)
class ApiOptions:
    """Holds nothing that is secret."""

    name: ApiName
    url: str
    user: str | None = None
    client_id: str | None = None
    token_url: str | None = None
    csrf_url: str | None = None
    has_certificate: bool = False
    has_parameters: bool = False

    def __post_init__(self) -> None:
        if not self.name.segment or not self.name.display_name.isprintable():
            raise ExplainedError(
                f"The name {shown(self.name.display_name)} cannot become a path of the gateway; "
                "give it an ASCII letter or digit, and no control character."
            )
        for option, url in self.urls.items():
            _check_url(option, url)
        if mistake := self._mistake():
            raise ExplainedError(mistake)

    def _mistake(self) -> str | None:
        if self.user is not None and (self.client_id is not None or self.has_certificate):
            return "The gateway cannot combine --basic with --oauth or --cert; choose one."
        if (self.client_id is None) != (self.token_url is None):
            return "--oauth and --token-url belong together; pass both."
        for option, value in (("--basic", self.user), ("--oauth", self.client_id)):
            if value is not None and not (value.strip() and value.isprintable()):
                return f"{option} is empty or has a control character; check the variable that it comes from."
        if ":" in (self.user or ""):
            return "--basic takes a user name with no colon; give the password on standard input."
        if self.csrf_url and not self.credentials_type:
            return "The gateway fetches a CSRF token only with credentials; add --basic, --oauth or --cert."
        option = "--token-url" if self.token_url else "--url"
        if self.has_certificate and urlsplit(self.urls[option]).scheme != "https":
            return f"A certificate is only sent over TLS; start {option} with https://."
        return None

    @property
    def urls(self) -> dict[str, str]:
        urls = {"--url": self.url, "--token-url": self.token_url, "--csrf-url": self.csrf_url}
        return {option: url for option, url in urls.items() if url is not None}

    @property
    def credentials_type(self) -> str | None:
        if self.client_id:
            return "OAuthWithCert" if self.has_certificate else "OAuth"
        return "CertificateGen" if self.has_certificate else "Basic" if self.user else None

    @property
    def credentials_secret(self) -> str | None:
        return self._secret_name(self.credentials_type) if self.credentials_type else None

    @property
    def parameters_secret(self) -> str | None:
        return self._secret_name(_PARAMETERS) if self.has_parameters else None

    @property
    def secret_keys(self) -> dict[str, tuple[str, ...]]:
        """By the Secret's name."""
        keys = {
            self.credentials_secret: CREDENTIAL_KEYS.get(self.credentials_type or "", ()),
            self.parameters_secret: PARAMETER_KEYS,
        }
        return {name: each for name, each in keys.items() if name}

    def entry(self) -> Object:
        credentials = {
            "type": self.credentials_type,
            "secretName": self.credentials_secret,
            "authenticationUrl": self.token_url,
            "csrfInfo": self.csrf_url and {"tokenEndpointURL": self.csrf_url},
        }
        entry = {
            "type": "API",
            "targetUrl": self.url,
            "credentials": {key: value for key, value in credentials.items() if value},
            "requestParametersSecretName": self.parameters_secret,
        }
        return {key: value for key, value in entry.items() if value}

    def _secret_name(self, purpose: str) -> str:
        # The gateway caches an Application and its Secrets apart. If one Secret served the old host and the
        # new one, each could get the other's password for some minutes.
        return self.name.secret_name(purpose, [origin(self.url), origin(self.token_url or "")])


def origin(url: str) -> str:
    """Scheme, host and port, of any text."""
    return "/".join(re.split("[/?#]", url.lower())[:3])


def may_hold_password(url: str) -> bool:
    return bool(_PASSWORD_IN_URL.search(url))


def _check_url(option: str, url: str) -> None:
    """Never quotes the URL."""
    if may_hold_password(url):
        raise ExplainedError(
            f"{option} seems to hold a user, a password or a token, which every reader of the Application "
            "would see; use --basic, --oauth or --parameters, and write any other @ as %40."
        )
    if not url.lower().startswith(("https://", "http://")):
        raise ExplainedError(f"{option} has no scheme that the gateway can call; start it with https://.")
    try:
        parts = urlsplit(url)
        is_valid = bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable() or re.search(r'[ "<>\\{}#]|%(?![0-9A-Fa-f]{2})', url):
        raise ExplainedError(
            f"{option} is not a valid URL; write it like https://erp.example.com:8443/odata, "
            "with blanks and other special characters percent-encoded."
        )


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]
