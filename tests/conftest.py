import os
import shutil
from pathlib import Path

import pytest

DATA = Path(os.environ.get("TOPICSTUDY_DATA", "no data folder")).resolve()


@pytest.fixture
def data_file():
    def find(name):
        if not (DATA / name).exists():
            pytest.skip(f"needs {name} in the folder that TOPICSTUDY_DATA names")
        return DATA / name

    return find


@pytest.fixture(scope="session")
def chromium():
    return (
        shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("needs Chromium on the PATH")
    )


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A laptop's window, offline. The test fails if it asks for the network or has a script error."""
    with browser.new_context(offline=True, viewport={"width": 1366, "height": 650}) as context:
        faults = []
        context.on("request", lambda r: r.url.startswith(("file:", "blob:", "data:")) or faults.append(r.url))
        context.on("weberror", lambda error: faults.append(error.error))
        yield context.new_page()
    assert faults == []
