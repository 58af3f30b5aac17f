"""Waiting for what another process does in its own time."""

import time


def wait_until(condition, *, timeout=300, interval=0.1):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still not true after {timeout} seconds."
        time.sleep(interval)
    return value
