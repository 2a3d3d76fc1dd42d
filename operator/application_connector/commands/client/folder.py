"""The folder that is handed to a system."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from application_connector.errors import ExplainedError

CERTIFICATE = "client.crt"
ISSUER = "client-issuer.crt"
KEY = "client.key"
KEY_STORE = "client.p12"
SERVER_CA = "server-ca.crt"
EVENTS_URL = "events-url.txt"
_PRIVATE = (KEY, KEY_STORE)


class ClientFolder:
    """Overwrites nothing, and removes only what it made."""

    def __init__(self, path: Path) -> None:
        if not str(path).isprintable():
            raise ExplainedError(f"The folder {path} has a control character; rename it.")
        self.path = path
        self._files: list[Path] = []
        self._folders: list[Path] = []

    def require_absent(self, names: Iterable[str]) -> None:
        for name in names:
            if os.path.lexists(self.path / name):
                raise ExplainedError(f"{self.path / name} exists already; name another folder with --output.")

    def write(self, files: dict[str, bytes]) -> None:
        """All or none."""
        try:
            for folder in reversed([self.path, *self.path.parents]):
                if not folder.is_dir():
                    folder.mkdir()
                    self._folders.append(folder)
            for name, content in files.items():
                self._create(self.path / name, content, 0o600 if name in _PRIVATE else 0o644)
        except BaseException as error:
            self.remove()
            if isinstance(error, OSError):
                why = f"Cannot write to {self.path} ({error.strerror}); name another folder with --output."
                raise ExplainedError(why) from error
            raise

    def remove(self) -> None:
        for file in self._files:
            with suppress(OSError):
                file.unlink()
        for folder in reversed(self._folders):
            with suppress(OSError):
                folder.rmdir()

    def _create(self, path: Path, content: bytes, mode: int) -> None:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            self._files.append(path)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
