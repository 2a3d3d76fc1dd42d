"""Go's durations, such as 1m30s, which the spec keeps as the user wrote them."""

import math
import re
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from application_connector.api.rules import Rule, cel_matches

_SECOND = 10**9
_NANOSECONDS = {
    "ns": 1,
    "us": 10**3,
    "\N{MICRO SIGN}s": 10**3,
    "\N{GREEK SMALL LETTER MU}s": 10**3,
    "ms": 10**6,
    "s": _SECOND,
    "m": 60 * _SECOND,
    "h": 3600 * _SECOND,
}
_TERM = rf"([0-9]+\.?[0-9]*|\.[0-9]+)({'|'.join(_NANOSECONDS)})"
_DURATION = rf"\+?(0|({_TERM})+)"
_MAX_LENGTH = 64
# Go counts nanoseconds in 64 bits. This is the last whole hour that fits, so rounding up cannot overflow.
_MAX_HOURS = 2562047


def whole_seconds(text: str) -> int:
    """Rounded up, so that a short timeout never becomes 0. Raises ValueError with a sentence."""
    if len(text) > _MAX_LENGTH or not re.fullmatch(_DURATION, text):
        raise ValueError(f"{text[:_MAX_LENGTH]!r} is not a duration; write one such as 10s or 1m30s.")
    # Like Go, drop what is less than a nanosecond from each term.
    nanoseconds = sum(int(Fraction(number) * _NANOSECONDS[unit]) for number, unit in re.findall(_TERM, text))
    if nanoseconds > _MAX_HOURS * _NANOSECONDS["h"]:
        raise ValueError(f"{text!r} is too long a duration; write at most {_MAX_HOURS}h.")
    return math.ceil(Fraction(nanoseconds, _SECOND))


def _duration_rule(message: str, *, allow_zero: bool) -> Rule:
    def holds(text: str) -> bool:
        try:
            return whole_seconds(text) > 0 or allow_zero
        except ValueError:
            return False

    cel = f"{cel_matches(_DURATION)} && duration(self) <= duration('{_MAX_HOURS}h')"
    return Rule(message, cel if allow_zero else f"{cel} && duration(self) > duration('0s')", holds)


Duration = Annotated[
    str,
    Field(max_length=_MAX_LENGTH),
    _duration_rule("must be a duration above zero with a unit, such as 10s or 1m30s", allow_zero=False),
]
DurationOrZero = Annotated[
    str,
    Field(max_length=_MAX_LENGTH),
    _duration_rule("must be 0s or a longer duration with a unit, such as 10s or 1m30s", allow_zero=True),
]
