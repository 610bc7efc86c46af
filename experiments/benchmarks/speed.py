"""Measure the time and memory of `detect` on each kind of file, beside FFmpeg only decoding. Needs ffmpeg and GNU time.

python -m experiments.benchmarks.speed CORPUS WORK [--erm 'erm --model FOLDER']
"""

import argparse
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from experiments.benchmarks.methods import from_erm
from experiments.benchmarks.processes import timed
from experiments.tables import read_rows

INTERVIEW = "interview-GAS0004"
# Seconds, and FFmpeg's options. The wide stereo's channels differ, so both are scored.
FILES = {
    "hour.wav": (3600, "-ar 16000"),
    "hour.mp3": (3600, "-ar 44100 -ac 2 -b:a 128k -compression_level 9"),
    "hour-wide.mp3": (3600, "-ar 44100 -af pan=stereo|c0=c0|c1=c0,adelay=0|5 -b:a 128k -compression_level 9"),
}
INTERVIEW_FORMS = {"interview.wav": "-ar 16000", "interview.mp3": "-ar 44100 -ac 2 -b:a 128k"}
ARCHIVE_HOURS = 4
FFMPEG = ["ffmpeg", "-nostdin", "-loglevel", "error"]


def measure(command: list[str], repeats: int) -> tuple[float, float]:
    """Return the median time in seconds, and the peak memory in MB."""
    runs = [timed(command) for _ in range(repeats)]
    return median(run.seconds for run in runs), max(run.megabytes for run in runs)


def test_interviews(corpus: Path) -> list[dict[str, str]]:
    return [
        row for row in read_rows(corpus / "recordings.csv") if (row["source"], row["split"]) == ("interview", "test")
    ]


def joined_interviews(corpus: Path, work: Path) -> Path:
    work.mkdir(parents=True, exist_ok=True)
    if not (joined := work / "joined.wav").exists():
        inputs = [word for row in test_interviews(corpus) for word in ("-i", str(corpus / row["file"]))]
        subprocess.run(
            [*FFMPEG, *inputs, "-filter_complex", f"concat={len(inputs) // 2}:0:1", "-ar", "16000", joined], check=True
        )
    return joined


def make_files(joined: Path, work: Path) -> None:
    for name, (seconds, options) in FILES.items():
        if not (work / name).exists():
            subprocess.run(
                [*FFMPEG, "-stream_loop", "-1", "-i", joined, "-t", str(seconds), *options.split(), work / name],
                check=True,
            )


def forms_of(interview: Path, work: Path) -> list[Path]:
    for name, options in INTERVIEW_FORMS.items():
        subprocess.run([*FFMPEG, "-y", "-i", interview, *options.split(), work / name], check=True)
    return [interview, *(work / name for name in INTERVIEW_FORMS)]


def archive_in(work: Path) -> Path:
    (folder := work / "archive").mkdir(exist_ok=True)
    for number in range(ARCHIVE_HOURS):
        if not (link := folder / f"{number}.mp3").exists():
            link.hardlink_to(work / "hour.mp3")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--erm", help="the command that runs erm with Whisper small, once on each form of the interview"
    )
    args = parser.parse_args()
    make_files(joined_interviews(args.corpus, args.work), args.work)
    interview = next(row for row in test_interviews(args.corpus) if INTERVIEW in row["file"])
    cases = {args.work / name: seconds for name, (seconds, _) in FILES.items()}
    forms = forms_of(args.corpus / interview["file"], args.work)
    cases |= dict.fromkeys(forms, round(float(interview["duration"])))

    for path, length in cases.items():
        seconds, megabytes = measure(["fillerdet", "detect", str(path), "--format", "csv"], args.repeats)
        floor, _ = measure([*FFMPEG, "-i", str(path), "-f", "null", "-"], args.repeats)
        print(
            f"{path.name:24} {seconds:6.2f} s {length / seconds:5.0f} x {megabytes:4.0f} MB   FFmpeg {floor:5.2f} s",
            flush=True,
        )
        if args.erm and path in forms:
            with TemporaryDirectory() as scratch:
                _, peer = from_erm(args.erm, [str(path)], Path(scratch))
            print(f"  erm: {peer.seconds:.0f} s, {peer.megabytes:.0f} MB, {peer.seconds / seconds:.0f} times as long")
    seconds, megabytes = measure(["fillerdet", "detect", str(archive_in(args.work)), "--format", "csv"], args.repeats)
    print(f"{ARCHIVE_HOURS} times hour.mp3 in a folder: {seconds:.2f} s, {megabytes:.0f} MB in the largest process")


if __name__ == "__main__":
    main()
