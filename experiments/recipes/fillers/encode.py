"""Store the Whisper encoder's features and the coarse acoustic features of each recording.

The Whisper classifier reads these features. The CRNN learns to predict the strongest, which teaches it speech
sounds from every frame of every voice.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from experiments.recipes.fillers.work import COPIES, ORIGINALS, Item, Work, work_from_arguments
from fillerdet.audio.levels import normalised_level
from fillerdet.core.clock import FRAME_SAMPLES
from fillerdet.methods.candidates.acoustic_features import acoustic_features
from fillerdet.methods.candidates.classifiers import PROJECTION_FILE, centred, read_projection
from fillerdet.methods.candidates.encoder import CORE_FRAMES, Encoder, load_encoder, pieces
from fillerdet.methods.candidates.method import DEFAULT_WHISPER
from fillerdet.runtime.cpu import has_fast_bfloat16
from fillerdet.runtime.parallel import core_count

HEARD, SOUND = "heard", "sound"
DIMENSIONS = 384
PRECISION = torch.bfloat16 if has_fast_bfloat16() else torch.float32
RECORDINGS_TO_FIT, PIECES_OF_EACH = 120, 2
# As detection does, each stretch is brought to one level.
STRETCH_FRAMES, CONTEXT_FRAMES = 2 * CORE_FRAMES, 75


def fit_projection(work: Work, encoder: Encoder, items: list[Item]) -> dict[str, np.ndarray]:
    """Fit a PCA of the encoder's variation within recordings, and the mean feature at each position of its window."""
    random = np.random.default_rng(0)
    groups: list[np.ndarray] = []
    for index in random.permutation(len(items)):
        samples = normalised_level(work.read_audio(items[index].name))
        whole = list(pieces(samples, slice(0, len(samples) // FRAME_SAMPLES // CORE_FRAMES * CORE_FRAMES)))
        if whole and len(groups) < RECORDINGS_TO_FIT:
            groups.append(np.stack([encoder(whole[i]) for i in random.permutation(len(whole))[:PIECES_OF_EACH]]))
    position_mean = np.concatenate(groups).mean(axis=0)
    centred = [np.concatenate(group - position_mean) for group in groups]
    frames = np.concatenate([group - group.mean(axis=0) for group in centred])
    spread = frames.std(axis=0)
    frames /= spread
    variances, directions = (
        part[..., : -DIMENSIONS - 1 : -1] for part in np.linalg.eigh(frames.T @ frames / len(frames))
    )
    # Half whitening: the strongest directions still count most, but do not drown the others.
    directions = directions / spread[:, None] / variances**0.25 / np.sqrt(np.sqrt(variances).mean())
    return {"directions": directions.astype(np.float16), "offsets": (position_mean @ directions).astype(np.float16)}


def encode(work: Work, name: str) -> None:
    encoder = load_encoder(DEFAULT_WHISPER, PRECISION)
    samples, heard, sound = work.read_audio(name), [], []
    frames = len(samples) // FRAME_SAMPLES
    for first in range(0, frames, STRETCH_FRAMES):
        lead = min(first, CONTEXT_FRAMES)
        stretch = normalised_level(
            samples[(first - lead) * FRAME_SAMPLES : (first + STRETCH_FRAMES + CONTEXT_FRAMES) * FRAME_SAMPLES]
        )
        core = slice(lead, lead + min(STRETCH_FRAMES, frames - first))
        heard.append(encoder.projected(stretch, core, read_projection(work.folder)))
        sound.append(acoustic_features(stretch)[core])
    work.write_array(SOUND, name, np.concatenate(sound))
    work.write_array(HEARD, name, np.concatenate(heard))


def features_of(work: Work, name: str) -> np.ndarray:
    heard = work.read_array(HEARD, name).astype(np.float32)
    stretches = [centred(heard[first : first + STRETCH_FRAMES]) for first in range(0, len(heard), STRETCH_FRAMES)]
    return np.hstack([work.read_array(SOUND, name), np.concatenate(stretches)], dtype=np.float16)


def use_one_core() -> None:
    torch.set_num_threads(1)
    threadpool_limits(1)


def encode_all(work: Work, names: list[str]) -> None:
    missing = [name for name in names if not work.array(HEARD, name).exists()]
    with ProcessPoolExecutor(core_count(), get_context("spawn"), use_one_core) as pool:
        list(pool.map(partial(encode, work), missing))


def main() -> None:
    work = work_from_arguments(__doc__)
    items = work.read_items(*filter(work.has_items, (ORIGINALS, COPIES)))
    if not (work.folder / PROJECTION_FILE).exists():
        projection = fit_projection(
            work, load_encoder(DEFAULT_WHISPER, PRECISION), [item for item in items if item.split == "train"]
        )
        np.savez(work.folder / PROJECTION_FILE, allow_pickle=False, **projection)
    encode_all(work, [item.name for item in items if item.source != "vowel"])


if __name__ == "__main__":
    main()
