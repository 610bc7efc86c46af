"""Write the corpus that the bundled model trains on: the source's fillers plus derived `nonverbal`.

python -m experiments.prepare CORPUS -o DIR
"""

import argparse
import shutil
from pathlib import Path

import soundfile
from rich.progress import track

from experiments.nonverbal import derive, derive_isolated
from experiments.tables import read_rows, read_spans, write_rows
from fillerdet.clock import SAMPLE_RATE

HELD_OUT_EVERY = 5


def split_backgrounds(corpus: Path, kind: str) -> tuple[list[Path], list[Path]]:
    """Those to train with, and those kept for measuring robustness."""
    every = sorted((corpus / "background" / kind).iterdir())
    held_out = every[2::HELD_OUT_EVERY]
    return [path for path in every if path not in held_out], held_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    corpus, output = args.corpus, args.output
    fillers, words, utterances = (read_spans(corpus / f"{name}.csv") for name in ("events", "words", "transcripts"))

    sources = [(row["file"], row["split"], row["source"]) for row in read_rows(corpus / "recordings.csv")]
    sneezes = sorted((corpus / "background" / "sneeze").iterdir())
    sources += [(str(path.relative_to(corpus)), "train", "sneeze") for path in sneezes]

    (output / "audio").mkdir(parents=True, exist_ok=True)
    recordings, events = [], []
    for file, split, source in track([each for each in sources if each[1] != "test"], "Deriving"):
        samples, _ = soundfile.read(corpus / file, dtype="float32")
        if source == "sneeze":
            derived = derive_isolated(samples)
        else:
            derived = derive(samples, words[file], fillers[file], utterances[file])
        name = f"audio/{Path(file).stem}.wav"
        soundfile.write(output / name, samples.clip(-1, 1), SAMPLE_RATE)
        recordings.append((name, split, source))
        events += [(name, f"{start:.2f}", f"{end:.2f}", label) for start, end, label in sorted(fillers[file] + derived)]
    write_rows(output / "recordings.csv", ("file", "split", "source"), recordings)
    write_rows(output / "events.csv", ("file", "start", "end", "label"), events)

    for kind in ("noise", "music", "rooms"):
        (output / "background" / kind).mkdir(parents=True, exist_ok=True)
        for path in split_backgrounds(corpus, kind)[0]:
            shutil.copyfile(path, output / "background" / kind / path.name)


if __name__ == "__main__":
    main()
