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
_MAX_HOURS = 10 * 365 * 24
_MAX_LENGTH = 64


def _term(unit: str) -> str:
    """A number of this unit with too few digits to pass 10**18 nanoseconds."""
    digits = len(str(10**18 // _NANOSECONDS[unit])) - 1
    return rf"([0-9]{{1,{digits}}}(\.[0-9]*)?|\.[0-9]+){unit}"


# Nine such terms fit Go's 64 bits, so CEL's duration() cannot fail. That matters: the API server overlooks
# a stored value that breaks a rule, but one that makes a rule fail blocks every write, even of the status.
_DURATION = rf"\+?(0|({'|'.join(map(_term, _NANOSECONDS))}){{1,9}})"


def whole_seconds(text: str) -> int:
    """Rounded up, so that a short timeout never becomes 0. Raises ValueError with a sentence."""
    return math.ceil(_seconds(text))


def at_least_a_second(text: str) -> str:
    """A longer duration keeps its spelling, since another one would restart the pods."""
    return text if _seconds(text) >= 1 else "1s"


def _seconds(text: str) -> Fraction:
    if len(text) <= _MAX_LENGTH and re.fullmatch(_DURATION, text):
        terms = re.findall(r"([0-9.]+)([^0-9.]+)", text)
        # Like Go, drop what is less than a nanosecond from each term.
        nanoseconds = sum(int(Fraction(number) * _NANOSECONDS[unit]) for number, unit in terms)
        if nanoseconds <= _MAX_HOURS * _NANOSECONDS["h"]:
            return Fraction(nanoseconds, _SECOND)
    raise ValueError(f"{text[:_MAX_LENGTH]!r} is not {_advice('from 0s')}.")


def _advice(least: str) -> str:
    return f"a duration with a unit, {least} up to {_MAX_HOURS}h, such as 10s or 1m30s"


def _duration_rule(*, allow_zero: bool) -> Rule:
    def holds(text: str) -> bool:
        try:
            return whole_seconds(text) > 0 or allow_zero
        except ValueError:
            return False

    cel = f"{cel_matches(_DURATION)} && duration(self) <= duration('{_MAX_HOURS}h')"
    if allow_zero:
        return Rule(f"must be {_advice('from 0s')}", cel, holds)
    return Rule(f"must be {_advice('above 0s')}", f"{cel} && duration(self) > duration('0s')", holds)


Duration = Annotated[str, Field(max_length=_MAX_LENGTH), _duration_rule(allow_zero=False)]
DurationOrZero = Annotated[str, Field(max_length=_MAX_LENGTH), _duration_rule(allow_zero=True)]
