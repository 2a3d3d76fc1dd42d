"""`application-connector manifests`: the operator's own install manifest."""

import asyncio
from typing import Annotated

import typer

from application_connector.cli.render import find_helm

Image = Annotated[
    str | None,
    typer.Option(help="The operator's image; without a tag, this version. The default is not published."),
]


def manifests(
    image: Image = None,
    monitoring: Annotated[
        bool,
        typer.Option(
            "--monitoring",
            help="Add a ServiceMonitor and a PrometheusRule, which need the Prometheus Operator's CRDs.",
        ),
    ] = False,
) -> None:
    """Print the operator's install manifest, for `kubectl apply -f -`."""
    from application_connector.release.manifest import install_manifest
    from application_connector.render.documents import dump_documents

    print(dump_documents(asyncio.run(install_manifest(find_helm(), image, monitoring=monitoring))), end="")
