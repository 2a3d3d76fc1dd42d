"""SIGTERM and SIGHUP end a command as Ctrl-C does, so that its cleanup runs and no draft or key stays."""

import atexit
import signal
import sys
from contextlib import suppress
from types import FrameType

_ENDING = (signal.SIGTERM, signal.SIGHUP)
_GRACE_SECONDS = 5


def clean_up_on_termination() -> None:
    """Afterwards the process still ends by the signal that it got."""
    for number in _ENDING:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _interrupt)


def _interrupt(number: int, _: FrameType | None) -> None:
    for each in _ENDING:
        signal.signal(each, signal.SIG_IGN)  # `timeout` sends its signal twice.
    atexit.register(_end_by, number)
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # As in a script's background job.
        raise KeyboardInterrupt
    # asyncio answers SIGINT by cancelling its main task, which a call that blocks would never notice.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(_GRACE_SECONDS)
    signal.raise_signal(signal.SIGINT)


def _end_by(number: int) -> None:
    with suppress(OSError, ValueError, AttributeError):  # It may be closed, or its terminal gone.
        sys.stdout.flush()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
