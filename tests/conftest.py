import signal
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
from hypothesis import settings

import fillerdet

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def speech():
    """The bundled sample, at 16 kHz."""
    samples, _ = soundfile.read(fillerdet.SAMPLE, dtype="float32")
    samples.flags.writeable = False
    return samples


@pytest.fixture(scope="session")
def clean(speech):
    events = fillerdet.detect(speech, 16_000).events
    assert events
    return events


@pytest.fixture(scope="session")
def real_corpus():
    if not (SHARED / "corpus").is_dir():
        pytest.skip("needs the real speech in ../shared/corpus")
    return SHARED / "corpus"


@pytest.fixture(scope="session")
def command():
    return [sys.executable, "-m", "fillerdet"]


@pytest.fixture
def run(command, tmp_path):
    """Runs the command in an empty folder, and checks its exit status."""

    def run(*arguments, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": tmp_path} | options
        done = subprocess.run([*command, *map(str, arguments)], encoding="utf-8", check=False, **options)
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
