"""`python -m benchmarks [NAME...]` runs the benchmarks, and exits with 1 if a target is missed."""

import importlib
import os
import sys
from pathlib import Path

from rich.console import Console
from rich.table import Table

from application_connector.render.helm import HELM_VARIABLE
from benchmarks.rig import Rig
from tests.harness.tools import ensure_test_programs

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def main(wanted):
    if unknown := set(wanted) - set(NAMES):
        sys.exit(f"There is no benchmark {', '.join(unknown)}; choose from {', '.join(NAMES)}.")
    programs = ensure_test_programs()
    os.environ |= {"KUBECONFIG": os.devnull, HELM_VARIABLE: str(programs.helm)}

    table = Table("Work", "Measured", "Beside", "Result", "Must reach", "Met")
    rows = []
    for name in wanted or NAMES:
        print(f"Measuring {name}...", file=sys.stderr)
        with Rig(programs) as rig:
            rows += importlib.import_module(f"benchmarks.bench_{name}").measure(rig)
    for row in rows:
        table.add_row(
            row.work, row.measured, row.beside, row.result, row.target, "yes" if row.is_met else "NO"
        )
    Console(width=None if sys.stdout.isatty() else 200).print(table)
    sys.exit(0 if all(row.is_met for row in rows) else 1)


main(sys.argv[1:])
