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


@pytest.fixture
def page(chromium):
    """A page in an offline browser. The test fails if it asks for the network or has a script error."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, faults = browser.new_context(offline=True).new_page(), []
        page.on("request", lambda r: r.url.startswith(("file:", "blob:", "data:")) or faults.append(r.url))
        page.on("pageerror", lambda error: faults.append(error))
        yield page
        browser.close()
    assert faults == []
