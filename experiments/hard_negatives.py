"""Add to a prepared corpus the background sounds in which a model comes close to hearing a filler.

python -m experiments.hard_negatives CORPUS PREPARED --model DIR
"""

import argparse
from pathlib import Path

import soundfile

from experiments.tables import read_rows, write_rows
from fillerdet import Model, detect
from fillerdet.clock import SAMPLE_RATE

SOURCE = "mistaken"
CLOSE = 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("prepared", type=Path)
    parser.add_argument("--model", required=True)
    args = parser.parse_args()
    model, listing = Model(args.model), args.prepared / "recordings.csv"
    rows = [list(row.values()) for row in read_rows(listing) if not row["source"].startswith(SOURCE)]
    for kind in ("music", "noise"):
        for path in sorted((args.corpus / "background" / kind).resolve().iterdir()):
            for event in detect(path, threshold=CLOSE, model=model).events:
                first = max(0, round((event.start - 2) * SAMPLE_RATE))
                name = f"audio/{SOURCE}-{path.stem}-{first}.wav"
                soundfile.write(args.prepared / name, soundfile.read(path, 5 * SAMPLE_RATE, first)[0], SAMPLE_RATE)
                # A source each, as sources count by the root of their size.
                rows.append([name, "train", f"{SOURCE} {len(rows)}"])
    write_rows(listing, ("file", "split", "source"), rows)


if __name__ == "__main__":
    main()
