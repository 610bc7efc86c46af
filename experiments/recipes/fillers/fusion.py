"""Choose, on `dev`, how the candidate path weighs its experts and where it sets its thresholds.

    python -m experiments.fusion CORPUS [--model DIR]

It rewrites the bundled fusion.json. Run it whenever the CRNN or an expert changes. Without the
listener the words are the user's own, so that fusion sees word times of every style.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from rich.progress import track

from experiments.recipes.fillers.word_styles import restyled
from fillerdet import Model
from fillerdet.audio.media import MediaFile
from fillerdet.candidates.encoder import load_encoder
from fillerdet.candidates.evidence import Evidence, EvidenceGatherer
from fillerdet.candidates.experts import FOLDER
from fillerdet.candidates.fusion import FUSION_FILE, WITH_LISTENER, WITHOUT_LISTENER, Fusion, filler_log_odds, opinions
from fillerdet.candidates.method import DEFAULT_LISTENER, DEFAULT_RECOGNISER
from fillerdet.candidates.recogniser import load_recogniser
from fillerdet.candidates.words import split_words_and_fillers
from fillerdet.core.labels import FILLER_GROUP, FILLERS
from fillerdet.corpus.reader import read_corpus
from fillerdet.corpus.types import Recording
from fillerdet.crnn.calibration import fitted_weights
from fillerdet.crnn.spans import SpanRule
from fillerdet.training.targets import ANYTHING, OTHER, frame_targets
from fillerdet.training.tuning import tuned_rule

STYLES_OF_EACH = 3

Case = tuple[Recording, Evidence]


def targets_of(recording: Recording, evidence: Evidence) -> np.ndarray:
    return frame_targets(recording.spans, len(evidence.sound), FILLERS, ())


def fitted(cases: Sequence[Case], labels: Sequence[str]) -> Fusion:
    held = [opinions(evidence, split_words_and_fillers(evidence.words)[0], labels) for _, evidence in cases]
    targets = np.concatenate([targets_of(*case) for case in cases])
    odds = np.concatenate([np.column_stack([*map(filler_log_odds, each.values())]) for each in held])
    rows = np.column_stack([odds, np.ones(len(odds))])[targets != ANYTHING]
    *weights, bias = fitted_weights(rows, targets[targets != ANYTHING] != OTHER, 0).round(3).tolist()
    fusion = Fusion(dict(zip(held[0], weights, strict=True)), bias, SpanRule())
    scored = [
        (recording, fusion.scores(each, evidence.crnn, labels))
        for (recording, evidence), each in zip(cases, held, strict=True)
    ]
    return replace(fusion, rule=tuned_rule(scored, labels, FILLER_GROUP, fusion.rule))


def as_transcripts(cases: Sequence[Case]) -> list[Case]:
    random = np.random.default_rng(0)
    return [
        (recording, replace(evidence, listener=None, words=restyled(random, evidence.words, evidence.sound, in_event)))
        for recording, evidence in cases
        for in_event in [targets_of(recording, evidence) != OTHER] * STYLES_OF_EACH
    ]


def gathered(recording: Recording, gatherer: EvidenceGatherer) -> Case:
    with MediaFile(recording.path) as media:
        return recording, gatherer.gather(media.blocks(), threads=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model")
    args = parser.parse_args()
    gatherer = EvidenceGatherer(Model(args.model), load_recogniser(DEFAULT_RECOGNISER), load_encoder(DEFAULT_LISTENER))
    cases = [gathered(each, gatherer) for each in track(read_corpus(args.corpus).in_split("dev"), "Listening")]
    labels = gatherer.model.settings.labels
    fusions = {WITH_LISTENER: fitted(cases, labels), WITHOUT_LISTENER: fitted(as_transcripts(cases), labels)}
    (FOLDER / FUSION_FILE).write_text(
        json.dumps({name: asdict(each) for name, each in fusions.items()}, indent=2) + "\n"
    )


if __name__ == "__main__":
    main()
