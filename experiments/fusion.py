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

from experiments.word_styles import restyled
from fillerdet import Model
from fillerdet.audio import MediaFile
from fillerdet.calibration import fitted_weights
from fillerdet.candidates.encoder import load_encoder
from fillerdet.candidates.evidence import Evidence, Witnesses
from fillerdet.candidates.experts import FOLDER
from fillerdet.candidates.fusion import FUSION_FILE, WITH_LISTENER, WITHOUT_LISTENER, Fusion, filler_log_odds, opinions
from fillerdet.candidates.method import LISTENER, RECOGNISER
from fillerdet.candidates.recogniser import load_recogniser
from fillerdet.candidates.words import sorted_out
from fillerdet.corpus import Recording, read_corpus
from fillerdet.labels import FILLER_GROUP, FILLERS
from fillerdet.spans import SpanRule
from fillerdet.training.targets import ANYTHING, OTHER, frame_targets
from fillerdet.training.tuning import tuned_rule

STYLES_OF_EACH = 3

Case = tuple[Recording, Evidence]


def targets_of(recording: Recording, evidence: Evidence) -> np.ndarray:
    return frame_targets(recording.spans, len(evidence.sound), FILLERS, ())


def fitted(cases: Sequence[Case], labels: Sequence[str]) -> Fusion:
    held = [opinions(evidence, sorted_out(evidence.words)[0], labels) for _, evidence in cases]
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


def gathered(recording: Recording, witnesses: Witnesses) -> Case:
    with MediaFile(recording.path) as media:
        return recording, witnesses.gather(media.blocks(), threads=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model")
    args = parser.parse_args()
    witnesses = Witnesses(Model(args.model), load_recogniser(RECOGNISER), load_encoder(LISTENER))
    cases = [gathered(each, witnesses) for each in track(read_corpus(args.corpus).in_split("dev"), "Listening")]
    labels = witnesses.model.settings.labels
    fusions = {WITH_LISTENER: fitted(cases, labels), WITHOUT_LISTENER: fitted(as_transcripts(cases), labels)}
    (FOLDER / FUSION_FILE).write_text(
        json.dumps({name: asdict(each) for name, each in fusions.items()}, indent=2) + "\n"
    )


if __name__ == "__main__":
    main()
