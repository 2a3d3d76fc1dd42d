import time

TIMEOUT = 30


def eventually(check, timeout=TIMEOUT, *, give_up=lambda: None):
    """Calls `check` until it returns something true, and returns that.

    An AssertionError or a LookupError counts as "not yet". `give_up` raises when waiting is pointless.
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.01
    while True:
        try:
            if not (result := check()):
                raise AssertionError(f"{_where(check)} returned {result!r}")
            return result
        except (AssertionError, LookupError) as failure:
            give_up()
            if time.monotonic() > deadline:
                failure.add_note(f"Still so after {timeout} s.")
                raise
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)


def eventually_passes(assertions, timeout=TIMEOUT, **options):
    """Calls a function that only asserts until none of its assertions fails."""
    __tracebackhide__ = True

    def passes():
        if (result := assertions()) is not None:
            raise TypeError(f"{_where(assertions)} returned {result!r}; wait for that with `eventually`.")
        return True

    if getattr(assertions, "__name__", "") == "<lambda>":
        raise TypeError("A lambda cannot assert, and its None may mean absent; use `eventually`.")
    eventually(passes, timeout, **options)


def _where(check):
    code = getattr(check, "__code__", None)
    return f"The check at {code.co_filename}:{code.co_firstlineno}" if code else repr(check)
