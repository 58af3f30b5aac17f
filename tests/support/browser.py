"""The machine's own Chromium, without a window."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "These tests need Chromium on the PATH."
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        yield browser
