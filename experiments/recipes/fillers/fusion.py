"""Bundle the recipe's weights, and fit the candidates method's fusion weights and thresholds on `dev`.

The words are Parakeet's, from the corpus's table. Without the Whisper classifier they are the user's, so that fusion
sees word times of every style.
"""

import json
import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

import numpy as np

from experiments.recipes.fillers.encode import SOUND, features_of
from experiments.recipes.fillers.polish import POLISHED
from experiments.recipes.fillers.word_styles import restyled
from experiments.recipes.fillers.work import ORIGINALS, Item, Work, work_from_arguments
from experiments.tables import read_words
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.labels import FILLER_GROUP, FILLERS, LABELS, NONVERBAL
from fillerdet.core.words import Word
from fillerdet.corpus.types import Recording
from fillerdet.language.written_fillers import split_words_and_fillers
from fillerdet.methods.candidates.classifiers import FOLDER, GAPS, PROJECTION_FILE, WHISPER, classifier_scores
from fillerdet.methods.candidates.evidence import Evidence
from fillerdet.methods.candidates.fusion import FUSION_FILE, FUSIONS, fused_scores, opinions
from fillerdet.methods.crnn.fusion import CRNN, Fusion
from fillerdet.methods.crnn.model import BUNDLED_MODEL, MODEL_FILES, Model
from fillerdet.methods.crnn.spans import SpanRule
from fillerdet.runtime.stored import SETTINGS_FILE
from fillerdet.training.common.losses import OTHER
from fillerdet.training.fillers.fusion import refitted
from fillerdet.training.fillers.targets import frame_targets
from fillerdet.training.fillers.tuning import Scored, outcomes, tuned_rule

STYLES_OF_EACH, MOST_FALSE_AN_HOUR = 3, 2

Case = tuple[Recording, Evidence]
LastStep = Callable[[SpanRule, Scored], SpanRule]


def frame_labels(recording: Recording, evidence: Evidence) -> np.ndarray:
    return frame_targets(
        [span for span in recording.spans if NONVERBAL not in span.label], len(evidence.sound), FILLERS, ()
    )


def quiet_in_read_speech(rule: SpanRule, scored: Scored) -> SpanRule:
    """Raise the threshold until read speech has almost no false fillers. F1 is flat there, so it costs little."""
    read = [(recording, scores) for recording, scores in scored if recording.source == "read"]
    allowed = int(MOST_FALSE_AN_HOUR * sum(recording.duration for recording, _ in read) / 3600)
    false = outcomes(read, LABELS, FILLER_GROUP, rule, "overlap")[0].false if read else []
    too_many = sorted((event.confidence for event in false), reverse=True)[allowed:]
    threshold = max([rule.threshold, *(math.floor(100 * confidence + 1) / 100 for confidence in too_many)])
    return replace(rule, threshold=min(threshold, rule.cut_threshold))


def fitted(cases: Sequence[Case], experts: Sequence[str], last_step: LastStep = quiet_in_read_speech) -> Fusion:
    held = [opinions(evidence, split_words_and_fillers(evidence.words)[0], LABELS) for _, evidence in cases]
    recordings = [recording for recording, _ in cases]
    fusion = refitted(Fusion(dict.fromkeys(experts, 0), 0, SpanRule()), zip(recordings, held, strict=True), pull=1)
    scored = [
        (recording, fused_scores(fusion, scores, evidence, LABELS))
        for (recording, evidence), scores in zip(cases, held, strict=True)
    ]
    return replace(fusion, rule=last_step(tuned_rule(scored, LABELS, FILLER_GROUP, fusion.rule), scored))


def as_transcripts(cases: Sequence[Case]) -> list[Case]:
    random = np.random.default_rng(0)
    return [
        (recording, replace(evidence, whisper=None, words=restyled(random, evidence.words, evidence.sound, in_event)))
        for recording, evidence in cases
        for in_event in [frame_labels(recording, evidence) != OTHER] * STYLES_OF_EACH
    ]


def gathered(work: Work, item: Item, model: Model, words: list[Word]) -> Case:
    samples, features = work.read_audio(item.name), features_of(work, item.name)
    sound = work.read_array(SOUND, item.name).astype(np.float32)
    evidence = Evidence(sound, model.score(samples), classifier_scores(WHISPER, features), words)
    return Recording(work.audio(item.name), len(samples) / SAMPLE_RATE, tuple(item.spans), source=item.source), evidence


def main() -> None:
    work = work_from_arguments(__doc__)
    for name in MODEL_FILES:
        shutil.copyfile(work.folder / POLISHED / name, BUNDLED_MODEL / name)
    for name in (PROJECTION_FILE, f"{WHISPER}.onnx", f"{GAPS}.onnx"):
        shutil.copyfile(work.folder / name, FOLDER / name)
    model, words = Model(), read_words(work.data / "corpus")
    items = [item for item in work.read_items(ORIGINALS) if item.split == "dev" and item.source != "vowel"]
    cases = [gathered(work, item, model, words[item.name]) for item in items]
    rule = quiet_in_read_speech(model.settings.rules[FILLER_GROUP], [(case[0], case[1].crnn) for case in cases])
    settings = replace(model.settings, rules=model.settings.rules | {FILLER_GROUP: rule})
    (BUNDLED_MODEL / SETTINGS_FILE).write_text(settings.to_json())
    fusions = {
        (True, WHISPER): fitted(cases, (CRNN, GAPS, WHISPER)),
        (True, None): fitted(as_transcripts([case for case in cases if case[1].words]), (CRNN, GAPS)),
        (False, WHISPER): fitted(cases, (CRNN, WHISPER)),
    }
    (FOLDER / FUSION_FILE).write_text(
        json.dumps({FUSIONS[key]: asdict(fusion) for key, fusion in fusions.items()}, indent=2) + "\n"
    )


if __name__ == "__main__":
    main()
