"""Lets a Deployment that was written for the Go manager keep its arguments."""

import re

_SWITCHES = ("--leader-elect", "--zap-devel")
_TRUE, _FALSE = ("1", "t", "true"), ("0", "f", "false")


def from_go_spelling(arguments: list[str]) -> list[str]:
    """Go also takes `-flag` for `--flag`, and a value after a switch: `--leader-elect=true`."""
    spelt = []
    for argument in arguments:
        flag, equals, value = re.sub("^-(?=[a-z]{2})", "--", argument).partition("=")
        if flag not in _SWITCHES or value.lower() not in (*_TRUE, *_FALSE):
            spelt.append(flag + equals + value)
        elif value.lower() in _TRUE:
            spelt.append(flag)
    return spelt
