"""Time every command, from the command line and from Python, on three sizes. Needs Linux, ffmpeg and GNU time.

    python -m experiments.benchmarks.commands DATA WORK [--only stats,cut] [--sizes 0,1]

The audio is the `test` interviews, joined and repeated. The command line is timed as a whole process. Python is timed
inside a process that has already made the same call on the smallest input, so that its models are loaded.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from threading import Thread
from urllib.request import urlopen

import fillerdet
from experiments.benchmarks.processes import timed
from experiments.benchmarks.speed import FFMPEG, joined_interviews

SECONDS = (10, 3600, 36_000)
LINE, TEXT_BYTES = "So, um, we tried the the new microphone.\n", 10**7
FILLERDET = [sys.executable, "-m", "fillerdet"]


def first_page(url: str) -> None:
    with urlopen(f"{url}0/review") as answer:
        answer.read()


def review(folder: Path) -> None:
    with fillerdet.open_review(folder / "talk.wav") as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        first_page(server.url)
        server.shutdown()


# Each command's arguments and its call in Python. Both run in a folder that `prepared` has filled.
Call = Callable[[Path], object]
COMMANDS: dict[str, tuple[str, Call]] = {
    "detect": ("detect talk.wav", lambda at: fillerdet.detect(at / "talk.wav")),
    "detect --method crnn": (
        "detect talk.wav --method crnn",
        lambda at: fillerdet.detect(at / "talk.wav", method="crnn"),
    ),
    "export": (
        "export found.json -o out.TextGrid",
        lambda at: fillerdet.export(at / "found.json", at / "out.TextGrid"),
    ),
    "cut": ("cut talk.wav -o out.wav", lambda at: fillerdet.cut(at / "talk.wav", at / "out.wav")),
    "stats": ("stats talk.wav", lambda at: fillerdet.stats(at / "talk.wav")),
    "hesitation": ("hesitation talk.wav", lambda at: fillerdet.hesitation(at / "talk.wav")),
    "report": ("report talk.wav -o out.html", lambda at: fillerdet.write_report(at / "talk.wav", at / "out.html")),
    "review": ("review talk.wav --no-browser", review),
    "evaluate": ("evaluate corpus --split all", lambda at: fillerdet.evaluate(at / "corpus", split="all")),
    "train --dry-run": (
        "train corpus -o out --dry-run",
        lambda at: fillerdet.train(at / "corpus", at / "out", dry_run=True),
    ),
    "edit": ("edit talk.wav -o out.wav", lambda at: fillerdet.edit(at / "talk.wav", at / "out.wav")),
    "transcribe": ("transcribe talk.wav -o out.srt", lambda at: fillerdet.transcribe(at / "talk.wav")),
    "label": ("label raw -o out", lambda at: fillerdet.label(at / "raw", at / "out")),
    "clean": ("clean talk.txt", lambda at: fillerdet.clean(at / "talk.txt")),
}


def prepared(data: Path, work: Path, size: int) -> Path:
    """Return the folder with the inputs of one size, without anything that an earlier run wrote or stored."""
    folder = work / str(SECONDS[size])
    if not (folder / "talk.txt").exists():
        for name in ("corpus", "raw"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        source, talk = joined_interviews(data / "corpus", work), folder / "talk.wav"
        subprocess.run([*FFMPEG, "-y", "-stream_loop", "-1", "-i", source, "-t", str(SECONDS[size]), talk], check=True)
        fillerdet.export(found := fillerdet.detect(talk), folder / "found.json", overwrite=True)
        fillerdet.export(found, folder / "corpus" / "talk.txt", format="audacity", overwrite=True)
        for name in ("corpus", "raw"):
            (folder / name / "talk.wav").hardlink_to(talk)
        calls = (data / "text" / "unlabelled" / "calls.txt").read_text("utf-8")
        (folder / "talk.txt").write_text(
            (calls * (TEXT_BYTES // len(calls) + 1))[:TEXT_BYTES] if size else LINE, "utf-8"
        )
    for path in [*folder.glob("out*"), *folder.rglob("talk.wav.*.json")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return folder


def from_command_line(name: str, folder: Path) -> tuple[float, float]:
    """Return the seconds and the peak MB. A review is timed until its page has its list."""
    os.chdir(folder)
    command = [*FILLERDET, *COMMANDS[name][0].split()]
    if name != "review":
        return timed(command)[:2]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        first_page(server.stdout.readline().strip())
        seconds = time.perf_counter() - started
        peak = Path(f"/proc/{server.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        server.terminate()
        return seconds, int(peak) * 1024 / 1e6


def from_python(name: str, data: Path, work: Path, size: int) -> float:
    call = COMMANDS[name][1]
    call(prepared(data, work, 0))
    folder, started = prepared(data, work, size), time.perf_counter()
    call(folder)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).absolute())
    parser.add_argument("work", type=lambda name: Path(name).absolute())
    parser.add_argument("--only", default=",".join(COMMANDS), help="the commands to time")
    parser.add_argument("--sizes", default="0,1,2", help="10 seconds or a line, an hour or 10 MB, and ten hours")
    args = parser.parse_args()
    for name in args.only.split(","):
        for size in (size for size in map(int, args.sizes.split(",")) if name != "clean" or size < 2):
            seconds, megabytes = from_command_line(name, prepared(args.data, args.work, size))
            inside = from_python(name, args.data, args.work, size)
            print(f"{name:22}{size}  command {seconds:7.2f} s {megabytes:5.0f} MB   Python {inside:7.2f} s", flush=True)


if __name__ == "__main__":
    main()
