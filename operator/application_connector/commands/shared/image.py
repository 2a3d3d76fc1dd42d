"""The warning of the commands that install the operator's image."""

from application_connector.fleet.setup.workloads import choose_image
from application_connector.output import warn


def warn_of_default_image() -> None:
    warn(
        f"The image {choose_image(None, None)} is not published, and its name belongs to the Kyma project; "
        "build the Dockerfile, push it to your own registry, and pass --image."
    )
