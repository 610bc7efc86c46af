"""Running the default recogniser and both stages of the detector over the corpus, once."""

import pickle
from collections.abc import Iterator, Sequence

import numpy as np

from experiments.recipes.fillers.work import Work
from fillerdet.audio.media import MediaFile
from fillerdet.corpus.reader import read_corpus
from fillerdet.corpus.types import Recording
from fillerdet.methods.candidates.evidence import Evidence, EvidenceGatherer
from fillerdet.methods.candidates.method import DEFAULT_RECOGNISER
from fillerdet.methods.crnn.model import Model
from fillerdet.recognition.loading import load_recogniser
from fillerdet.recognition.tdt import TdtRecogniser
from fillerdet.runtime.files import write_whole
from fillerdet.runtime.parallel import core_count

# Of each source, every nth recording is used. The interviews have few voices.
EVERY = {"interview": 6, "phone": 2, "read": 3}


def training_recordings(work: Work) -> list[Recording]:
    recordings = sorted(read_corpus(work.data / "corpus").in_split("train"), key=lambda recording: recording.path.name)
    return [one for source, nth in EVERY.items() for one in [own for own in recordings if own.source == source][::nth]]


def heard(work: Work, recordings: Sequence[Recording]) -> Iterator[tuple[Recording, np.ndarray, Evidence]]:
    """Yield each recording with its samples and its evidence. The words have the recogniser's own coarse times."""
    for recording in recordings:
        with MediaFile(recording.path) as media:
            samples = np.concatenate(list(media.blocks()), axis=1)[:1]
        if not (path := work.folder / "evidence" / f"{recording.path.stem}.pickle").exists():
            recogniser = load_recogniser(DEFAULT_RECOGNISER)
            assert isinstance(recogniser, TdtRecogniser)
            evidence = EvidenceGatherer(Model(), recogniser.coarse_words).gather([samples], core_count())
            write_whole(path, pickle.dumps(evidence))
        yield recording, samples[0], pickle.loads(path.read_bytes())
