"""Fetches pinned programs from conda-forge into the cache, once."""

import asyncio
import fcntl
import shutil
import sys
import tempfile
from pathlib import Path

from application_connector.errors import ExplainedError
from application_connector.output import say
from application_connector.sandbox.programs import ETCD, HELM, KUBERNETES, Bundle, cache_directory

try:
    import rattler
    from rattler.exceptions import GatewayError, InstallerError, SolverError
except ImportError:  # It comes with the extra `sandbox`. Programs that are cached run without it.
    rattler = None  # type: ignore[assignment]

CHANNEL = "conda-forge"


def ensure_programs() -> None:
    for bundle in (ETCD, KUBERNETES, HELM):
        fetch(bundle)


def fetch(bundle: Bundle) -> None:
    if bundle.marker_file.exists():
        return
    try:
        cache_directory().mkdir(parents=True, exist_ok=True)
        with (cache_directory() / "fetch.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not bundle.marker_file.exists():
                shutil.rmtree(bundle.prefix, ignore_errors=True)
                with tempfile.TemporaryDirectory(dir=cache_directory(), prefix="download-") as downloads:
                    asyncio.run(_install(bundle, Path(downloads)))
                bundle.marker_file.touch()
    except OSError as error:
        raise ExplainedError(
            f"Cannot store {bundle} in {cache_directory()} ({error.strerror}); "
            "set XDG_CACHE_HOME to a writable folder with 1 GB free."
        ) from error


async def _install(bundle: Bundle, downloads: Path) -> None:
    if rattler is None:
        raise ExplainedError(
            f"Fetching {bundle} needs py-rattler; run: pip install 'application-connector[sandbox]'"
        )
    say(f"Fetching {bundle} from {CHANNEL} into {bundle.prefix}", stderr=True)
    client = rattler.Client([rattler.networking.RetryMiddleware(3)])
    try:
        records = await rattler.solve(
            [CHANNEL],
            [each if "==" in each else f"{each}=={bundle.version}" for each in bundle.packages],
            gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, bundle.prefix, downloads / "packages", client=client, show_progress=sys.stderr.isatty()
        )
    except SolverError as error:
        raise ExplainedError(
            f"{CHANNEL} has no {bundle} for {rattler.Subdir.current()}; run the sandbox on x86-64 Linux."
        ) from error
    except (GatewayError, InstallerError) as error:
        cause = str(error).strip().splitlines()[0]
        raise ExplainedError(
            f"Cannot fetch {bundle} from {CHANNEL} ({cause}); check the network or HTTPS_PROXY and try again."
        ) from error
