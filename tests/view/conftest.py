import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    executable_path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if executable_path is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a CSP violation or a request to another host."""
    page, errors = browser.new_page(viewport={"width": 1400, "height": 850}), []
    page.on("pageerror", lambda error: errors.append(error))
    # Chromium also logs each failed request, which the editor's tests provoke and assert on.
    page.on("console", lambda message: "Failed to load resource" in message.text or errors.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "http://127.0.0.1:")) or errors.append(request))
    yield page
    page.close()
    assert errors == []
