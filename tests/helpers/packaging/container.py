"""Runs an unpacked image much as a restricted pod: its own user, PID 1, and nothing writable.

It shares this machine's network, so that it reaches a control plane on loopback.
"""

import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Container:
    root: Path
    config: dict

    def command(self, *command, env=None, mounts=None):
        """What to run here so that `command` runs in there. `mounts` maps inner folders to outer ones."""
        steps = []
        for inner in ("proc", "dev", *(mounts or {})):
            self._outside(inner).mkdir(parents=True, exist_ok=True)
        self._outside("/dev/null").touch()
        for inner, outer in {"/": self.root, **(mounts or {})}.items():
            steps.append(["mount", "--bind", "-o", "ro", outer, self._outside(inner)])
        steps.append(["mount", "--bind", "/dev/null", self._outside("/dev/null")])
        steps.append(["mount", "-t", "proc", "-o", "ro", "proc", self._outside("/proc")])
        variables = [*self.config["Env"], *(f"{name}={value}" for name, value in (env or {}).items())]
        enter = [shutil.which("chroot"), f"--userspec={self.config['User']}", self.root]
        steps.append(["exec", "setpriv", "--no-new-privs", "env", "-i", *variables, *enter, *command])
        script = " && ".join(shlex.join(map(str, step)) for step in steps)
        return ["unshare", "--mount", "--pid", "--fork", "sh", "-c", script]

    def _outside(self, inner):
        return self.root / inner.lstrip("/")
