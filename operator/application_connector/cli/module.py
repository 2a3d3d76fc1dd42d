"""`application-connector module build`: the release files for Kyma."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from application_connector.cli.manifests import Image
from application_connector.cli.render import find_helm
from application_connector.errors import ExplainedError

app = typer.Typer(no_args_is_help=True, help="Package the operator as a Kyma module.")


@app.command()
def build(
    output: Annotated[
        str, typer.Option(metavar="PATH", help="The folder to write to. It is created if need be.")
    ],
    image: Image = None,
    base_url: Annotated[
        str | None,
        typer.Option(help="The https URL under which you will publish the files. Nothing is at the default."),
    ] = None,
) -> None:
    """Write the ModuleTemplate, ModuleReleaseMeta, modulectl's config, the manifest and the default CR."""
    from application_connector.release.module import release_files

    if not output:
        raise ExplainedError("--output is empty; name a folder, or . for the current one.")
    for name, text in asyncio.run(release_files(find_helm(), image, base_url)).items():
        _write(Path(output, name), text)
        print(Path(output, name))


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise ExplainedError(
            f"Cannot write {path} ({error.strerror}); give --output a folder that you may write to."
        ) from error
