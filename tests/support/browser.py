"""The machine's own Chromium, without a window and off the network."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
LEFT_OUT = "No Chromium on the PATH: flows in a real browser and axe's checks are left out."


@contextmanager
def chromium():
    """Without one the test is skipped, or fails if ENGRAM_TEST_REQUIRE_BROWSER=1."""
    path = next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        is_required = os.environ.get("ENGRAM_TEST_REQUIRE_BROWSER") == "1"
        (pytest.fail if is_required else pytest.skip)(LEFT_OUT)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=OFFLINE) as browser,
    ):
        yield browser
