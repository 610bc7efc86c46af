"""Write what Whisper's encoder hears in each training recording, for the CRNN to imitate.

    python -m experiments.teacher CORPUS -o DIR

A dozen voices say nearly all of the corpus's fillers. Predicting these features as a side task
teaches the small network speech sounds from every frame of every voice. The listener reads them too.
"""

import argparse
from pathlib import Path

import numpy as np
import soundfile
from rich.progress import track

from experiments.tables import read_rows
from fillerdet.candidates.encoder import Encoder, load_encoder, pieces
from fillerdet.candidates.experts import PROJECTION_FILE, read_projection
from fillerdet.candidates.method import LISTENER
from fillerdet.clock import FRAME_SAMPLES

DIMENSIONS = 128
RECORDINGS_TO_FIT, PIECES_OF_EACH = 100, 4


def whole(path: Path) -> tuple[np.ndarray, slice]:
    samples, _ = soundfile.read(path, dtype="float32")
    return samples, slice(0, len(samples) // FRAME_SAMPLES)


def fit_projection(encoder: Encoder, paths: list[Path]) -> dict[str, np.ndarray]:
    """The directions that vary most within a recording, and their mean at each position in a piece."""
    random, groups = np.random.default_rng(0), []
    for index in track(random.permutation(len(paths))[:RECORDINGS_TO_FIT], "Fitting"):
        every = list(pieces(*whole(paths[index])))
        every = every[:-1] or every
        groups.append(np.stack([encoder(every[i]) for i in random.permutation(len(every))[:PIECES_OF_EACH]]))
    position_mean = np.concatenate(groups).mean(axis=0)
    centred = [np.concatenate(group - position_mean) for group in groups]
    frames = np.concatenate([group - group.mean(axis=0) for group in centred])
    spread = frames.std(axis=0)
    frames /= spread
    variances, directions = (each[..., -DIMENSIONS:] for each in np.linalg.eigh(frames.T @ frames / len(frames)))
    # Half whitening: the strongest directions still count most, but do not drown the others.
    directions = directions / spread[:, None] / variances**0.25 / np.sqrt(np.sqrt(variances).mean())
    return {"directions": directions.astype(np.float16), "offsets": (position_mean @ directions).astype(np.float16)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    paths = [args.corpus / row["file"] for row in read_rows(args.corpus / "recordings.csv") if row["split"] == "train"]

    args.output.mkdir(parents=True, exist_ok=True)
    encoder = load_encoder(LISTENER)
    if not (args.output / PROJECTION_FILE).exists():
        np.savez(args.output / PROJECTION_FILE, allow_pickle=False, **fit_projection(encoder, paths))
    for path in track([path for path in paths if not (args.output / f"{path.stem}.npy").exists()], "Encoding"):
        features = encoder.projected(*whole(path), read_projection(args.output))
        # A recording's mean is its voice and microphone, which the student should ignore.
        np.save(args.output / f"{path.stem}.npy", (features - features.mean(axis=0)).astype(np.float16))


if __name__ == "__main__":
    main()
