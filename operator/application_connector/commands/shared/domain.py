"""The flag --domain."""

from typing import Annotated

from application_connector.api.domains import clean_domain
from application_connector.commands.shared.options import option
from application_connector.errors import ExplainedError

Domain = Annotated[str, option("NAME", "The module's status.domainName. Without it, events have no URL.")]


def checked_domain(text: str, origin: str = "--domain") -> str:
    try:
        return clean_domain(text)
    except ValueError as error:
        raise ExplainedError(f"{origin} {error}") from error
