"""Measure peak memory while training on 145 hours, made of hard links to a smaller corpus. Linux only.

python -m experiments.benchmarks.large_corpus CORPUS WORK
"""

import argparse
import subprocess
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import soundfile

from experiments.tables import read_rows, read_spans, write_rows

HOURS = 145


def resident_megabytes(process: int) -> float:
    """Return the resident memory of a process and its children, in MB. Shared pages count once for each process."""
    with suppress(OSError, StopIteration):
        own = next(line for line in Path(f"/proc/{process}/status").read_text().splitlines() if "VmRSS" in line)
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
        return int(own.split()[1]) * 1024 / 1e6 + sum(resident_megabytes(int(child)) for child in children)
    return 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    spans = read_spans(args.corpus / "events.csv")
    files = [
        row["file"]
        for row in read_rows(args.corpus / "recordings.csv")
        if (row["source"], row["split"]) == ("interview", "train")
    ]
    (folder := args.work / "corpus").mkdir(parents=True)
    rows, seconds = [], 0.0
    for number, file in enumerate(cycle(files)):
        if seconds >= HOURS * 3600:
            break
        (link := folder / f"{number}{Path(file).suffix}").hardlink_to(args.corpus / file)
        rows += [(link.name, *span) for span in spans[file]]
        seconds += soundfile.info(link).duration
    write_rows(folder / "events.csv", ("file", "start", "end", "label"), rows)

    peak = 0.0
    with subprocess.Popen(["fillerdet", "train", folder, "-o", args.work / "model", "--max-steps", "30"]) as training:
        while training.poll() is None:
            peak = max(peak, resident_megabytes(training.pid))
            time.sleep(0.2)
    print(f"{peak:.0f} MB at most")


if __name__ == "__main__":
    main()
