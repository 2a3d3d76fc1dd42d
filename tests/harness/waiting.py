import time

TIMEOUT = 30


def eventually(check, timeout=TIMEOUT, *, give_up=lambda: None):
    """Calls `check` until it passes, and returns what it returned.

    A function passes when it raises no AssertionError or LookupError and does not return a falsy value,
    None aside. A lambda must return something true, so `lambda: cluster.get(ref)` waits for the object.
    `give_up` raises when waiting has become pointless.
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.01
    while True:
        try:
            result = check()
            may_return_nothing = getattr(check, "__name__", "<lambda>") != "<lambda>"
            if not result and not (result is None and may_return_nothing):
                raise AssertionError(f"{_where(check)} returned {result!r}")
            return result
        except (AssertionError, LookupError) as failure:
            give_up()
            if time.monotonic() > deadline:
                failure.add_note(f"Still so after {timeout} s.")
                raise
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)


def _where(check):
    code = getattr(check, "__code__", None)
    return f"The check at {code.co_filename}:{code.co_firstlineno}" if code else repr(check)
