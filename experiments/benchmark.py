"""Time and memory of whole processes, beside FFmpeg only decoding. Needs ffmpeg and GNU time.

python -m experiments.benchmark CORPUS WORK
"""

import argparse
import subprocess
from pathlib import Path
from statistics import median

from experiments.processes import timed
from experiments.tables import read_rows

INTERVIEW = "interview-GAS0004"
# Seconds, and FFmpeg's options. The wide stereo's channels differ, so both are scored.
FILES = {
    "clip.wav": (10, "-ar 16000"),
    "hour.wav": (3600, "-ar 16000"),
    "hour.mp3": (3600, "-ar 44100 -ac 2 -b:a 128k -compression_level 9"),
    "hour-wide.mp3": (3600, "-ar 44100 -af pan=stereo|c0=c0|c1=c0,adelay=0|5 -b:a 128k -compression_level 9"),
    "ten-hours.wav": (36_000, "-ar 16000"),
}
FFMPEG = ["ffmpeg", "-nostdin", "-loglevel", "error"]


def measure(command: list[str], repeats: int) -> tuple[float, float]:
    """The median seconds, and the most megabytes."""
    runs = [timed(command) for _ in range(repeats)]
    return median(run.seconds for run in runs), max(run.megabytes for run in runs)


def make_files(interviews: list[Path], work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    if not (joined := work / "joined.wav").exists():
        inputs = [word for path in interviews for word in ("-i", str(path))]
        subprocess.run(
            [*FFMPEG, *inputs, "-filter_complex", f"concat={len(interviews)}:0:1", "-ar", "16000", joined], check=True
        )
    for name, (seconds, options) in FILES.items():
        if not (work / name).exists():
            subprocess.run(
                [*FFMPEG, "-stream_loop", "-1", "-i", joined, "-t", str(seconds), *options.split(), work / name],
                check=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    rows = [
        row
        for row in read_rows(args.corpus / "recordings.csv")
        if (row["source"], row["split"]) == ("interview", "test")
    ]
    make_files([args.corpus / row["file"] for row in rows], args.work)
    interview = next(row for row in rows if INTERVIEW in row["file"])
    cases = {args.work / name: seconds for name, (seconds, _) in FILES.items()}
    cases[args.corpus / interview["file"]] = round(float(interview["duration"]))

    for path, length in cases.items():
        seconds, megabytes = measure(["fillerdet", "detect", str(path), "--format", "csv"], args.repeats)
        floor, _ = measure([*FFMPEG, "-i", str(path), "-f", "null", "-"], args.repeats)
        print(
            f"{path.name:24} {seconds:6.2f} s {length / seconds:5.0f} x {megabytes:4.0f} MB   FFmpeg {floor:5.2f} s",
            flush=True,
        )
    seconds, megabytes = measure(
        ["fillerdet", "cut", str(args.work / "hour.wav"), "-o", str(args.work / "cut.wav"), "--overwrite"], args.repeats
    )
    print(f"cutting hour.wav: {seconds:.2f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
