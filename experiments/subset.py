"""Write a corpus that has only some of another's sources. It links to the audio.

python -m experiments.subset CORPUS -o DIR --sources interview,read
"""

import argparse
from pathlib import Path

from experiments.tables import read_rows, write_rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--sources", required=True)
    args = parser.parse_args()
    corpus = args.corpus.resolve()
    files = {row["file"] for row in read_rows(corpus / "recordings.csv") if row["source"] in args.sources.split(",")}
    args.output.mkdir(parents=True)
    for name in ("recordings.csv", "events.csv"):
        rows = [row | {"file": str(corpus / row["file"])} for row in read_rows(corpus / name) if row["file"] in files]
        write_rows(args.output / name, list(rows[0]), (list(row.values()) for row in rows))
    (args.output / "background").symlink_to(corpus / "background")


if __name__ == "__main__":
    main()
