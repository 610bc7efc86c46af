import json
import os
import signal
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import soundfile
from hypothesis import settings

import fillerdet
from fillerdet.cli import commands
from fillerdet.core.words import Word
from tests.voices import write_toy_corpus

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The tests run side by side, so the threads of torch and of BLAS would only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# Two processes that compile the same function of librosa at once can leave a cache that crashes every later run.
WORKER = os.environ.get("PYTEST_XDIST_WORKER", "main")
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parents[1] / ".pytest_cache" / f"numba-{WORKER}")

SHARED = Path(__file__).parents[2] / "shared"
TRAINING_TESTS = {Path(__file__).parent / name for name in ("training", "recipes")}
# The bundled sample's phrases. Its four fillers stand between them.
PHRASES = [
    (0.2, 2.7, "This voice is synthesized. So,"),
    (3.8, 6.5, "we tried the new microphone last week, and,"),
    (7.2, 10.25, "it sounded a lot better. The only problem was,"),
    (11.3, 14.3, "the rain on the umbrella. I think we should,"),
    (15.0, 15.9, "record it again."),
]


def pytest_ignore_collect(collection_path, config):
    """A quick run does not open the training tests, as importing torch would take a third of its time."""
    return (config.option.markexpr == "not slow" and collection_path in TRAINING_TESTS) or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Training, real speech and a browser take seconds a test, so they count as slow."""
    for item in items:
        if item.path.parent in TRAINING_TESTS or {"real_corpus", "page"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    return write_toy_corpus(tmp_path_factory.mktemp("toy"))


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
def run(command, tmp_path, capfd):
    """Run the command in an empty folder, and check its exit status.

    It runs in this process, which saves its start-up time. With any option of `subprocess.run`, it gets its own.
    """

    def run(*arguments, status=0, **options):
        arguments = [*map(str, arguments)]
        if options:
            options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": tmp_path} | options
            done = subprocess.run([*command, *arguments], encoding="utf-8", check=False, **options)
        else:
            capfd.readouterr()
            with chdir(tmp_path), pytest.raises(SystemExit) as ended:
                commands(arguments, prog_name="fillerdet")
            done = subprocess.CompletedProcess(arguments, ended.value.code, *capfd.readouterr())
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def words():
    """The sample's words. Each takes its share of its phrase, by its length."""
    spans = []
    for start, end, text in PHRASES:
        step = (end - start) / (len(text) + 1)
        for word in text.split():
            spans.append(Word(round(start, 2), round(start + step * (len(word) + 1), 2), word))
            start += step * (len(word) + 1)
    return spans


@pytest.fixture
def transcript(tmp_path, words):
    """Writes words as Whisper does."""

    def write(spans=words, name="words.json"):
        entries = [{"word": f" {text}", "start": start, "end": end} for start, end, text, *_ in spans]
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps({"text": "", "segments": [{"words": entries}]}))
        return tmp_path / name

    return write
