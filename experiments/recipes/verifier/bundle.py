"""Choose on `dev` how the two stages are weighed and where the thresholds lie, and put the verifier in the package."""

import json
from dataclasses import asdict
from pathlib import Path

from experiments.recipes.fillers.fusion import as_transcripts, fitted
from experiments.recipes.fillers.work import ORIGINALS, Work
from experiments.recipes.verifier.train import training_recording
from experiments.tables import read_words
from fillerdet.core.labels import LABELS
from fillerdet.methods.candidates.classifiers import FOLDER, GAPS
from fillerdet.methods.candidates.evidence import EvidenceGatherer
from fillerdet.methods.candidates.fusion import FUSION_FILE, FUSIONS
from fillerdet.methods.crnn.fusion import CRNN, VERIFIER
from fillerdet.methods.crnn.model import BUNDLED_MODEL, VERIFIER_FILES, Model
from fillerdet.runtime.parallel import core_count
from fillerdet.training.fillers.fusion import with_tuned_fusion
from fillerdet.training.fillers.saving import save_model
from fillerdet.training.fillers.tuning import with_cheapest_cut


def bundle(work: Work, folder: Path) -> None:
    model, words = Model(folder), read_words(work.data / "corpus")
    # The interviews of `dev` share voices with `train`, so they would make the thresholds too trusting.
    items = [item for item in work.read_items(ORIGINALS) if item.split == "dev" and item.source != "interview"]
    held_out = [training_recording(work, item) for item in items]
    files = {name: (folder / name).read_bytes() for name in VERIFIER_FILES}
    save_model(files, with_tuned_fusion(model, held_out), BUNDLED_MODEL)

    cases = []
    for recording in (recording for recording in held_out if words[recording.labelled.path.stem]):
        evidence = EvidenceGatherer(model).gather(recording.clip.blocks(), core_count())
        evidence.words = words[recording.labelled.path.stem]
        cases.append((recording.labelled, evidence))
    fusion = fitted(
        as_transcripts(cases), (CRNN, GAPS, VERIFIER), lambda rule, scored: with_cheapest_cut(scored, LABELS, rule)
    )
    fusions = json.loads((FOLDER / FUSION_FILE).read_bytes()) | {FUSIONS[True, VERIFIER]: asdict(fusion)}
    (FOLDER / FUSION_FILE).write_text(json.dumps(fusions, indent=2) + "\n")
