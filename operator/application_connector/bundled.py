"""Where the data folders are: inside the package in a wheel, at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

CHARTS = _ROOT / "charts"
MODULE_TEMPLATE = _ROOT / "module-template"
