import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from fillerdet import SAMPLE

LIBRARY = "import fillerdet, sys; fillerdet.cut(sys.argv[1], 'library.wav')"
COMMANDS = [
    ["detect", "a.opus", "b.opus", "-o", "found.csv"],
    ["cut", "a.opus", "-o", "cut.wav"],
    ["report", "a.opus", "-o", "page.html"],
]


@pytest.mark.parametrize(
    "arguments", [["-c", LIBRARY, "a.opus"], *(["-m", "fillerdet", *command] for command in COMMANDS)]
)
def test_a_run_writes_only_its_output_and_opens_no_connection(tmp_path, arguments):
    for name in ("a.opus", "b.opus"):
        shutil.copy(SAMPLE, tmp_path / name)
    (home := tmp_path / "home").mkdir()
    environment = {name: value for name, value in os.environ.items() if not re.search("TELEMETRY|^XDG_|^CI$", name)}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(home))
    connections = []
    with psutil.Popen([sys.executable, *arguments], cwd=tmp_path, env=environment) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                connections += [
                    found for own in (process, *process.children(recursive=True)) for found in own.net_connections()
                ]
    assert (process.returncode, connections, list(home.iterdir())) == (0, [], [])
    assert len(list(tmp_path.iterdir())) == 4


def test_telemetry_is_off_before_any_library_loads():
    check = "import fillerdet, os, sys; assert 'onnxruntime' not in sys.modules; "
    check += "print(*(os.environ[name] for name in sys.argv[1:]))"
    names = ["ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"]
    assert (
        subprocess.check_output(
            [sys.executable, "-c", check, *names], env=os.environ | dict.fromkeys(names, "0"), text=True
        )
        == "1 1\n"
    )
