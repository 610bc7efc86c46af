import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from tests.media import encode

AWKWARD_NAME = "<img src=x onerror=alert(1)> & más.wav"


@pytest.fixture(scope="package")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails a test whose page raises an error or asks for anything that is not local."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    local = ("http://127.0.0.1", "blob:", "data:", "file:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def recording(tmp_path, speech):
    return encode(tmp_path / AWKWARD_NAME, speech)


@pytest.fixture
def serve(command, tmp_path, monkeypatch):
    """Starts `fillerdet review`, and gives its process and address."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    started = []

    def serve(*recordings):
        started.append(
            subprocess.Popen([*command, "review", *recordings, "--no-browser"], stdout=subprocess.PIPE, text=True)
        )
        return started[-1], started[-1].stdout.readline().strip()

    yield serve
    for process in started:
        process.terminate()
        process.communicate()
