"""Scoring a model against a labelled corpus."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import checked_task, group_of
from fillerdet.corpus.reader import listed, open_corpus
from fillerdet.corpus.split import chosen_split, recording_key
from fillerdet.corpus.summary import summarise
from fillerdet.detection.detector import Detector
from fillerdet.evaluation.hesitation import evaluate_hesitation
from fillerdet.evaluation.plot import as_plot
from fillerdet.evaluation.report import Report, build_report
from fillerdet.evaluation.results import evaluate_recordings
from fillerdet.evaluation.text import evaluate_text
from fillerdet.runtime.extras import require_extra
from fillerdet.runtime.files import StrPath, write_whole
from fillerdet.runtime.progress import OnNote, OnProgress, ignore

PLOT_FORMATS = ("png", "svg", "pdf")


def evaluate(
    corpus: StrPath,
    *,
    task: str = "fillers",
    split: str | None = None,
    threshold: float | None = None,
    errors: int = 5,
    plot: StrPath | None = None,
    mapping: Mapping[str, str] | None = None,
    classes: str | Iterable[str] = (),
    tiers: str | Iterable[str] = (),
    language: str | None = None,
    on_progress: OnProgress = ignore,
    on_note: OnNote = ignore,
    **detection: Any,
) -> Report:
    """Score a model against a labelled corpus. Returns the figures, as `fillerdet evaluate --json` prints them.

    task: "fillers" for recordings, "text" for tagged words or pairs of texts, or "hesitation" for rated stretches.
    language: of text, as for `clean`.
    split: by default dev, or else test, or else all that the model did not train on.
    errors: how many of the worst of each kind to list.
    plot: a .png, .svg or .pdf file for precision, recall and reliability.
    mapping, classes, tiers: what spellings mean, classes of your own, and the tiers or rated columns to read.
    detection: `model`, `method`, `transcript`, `recogniser` and `listener`, as for `detect`.
    """
    if checked_task(task) == "hesitation":
        return evaluate_hesitation(corpus, split, detection.get("model"), listed(tiers), on_progress, on_note)
    if task == "text":
        return evaluate_text(corpus, split=split, language=language, model=detection.get("model"), on_note=on_note)
    if plot:
        require_extra("plot", "matplotlib")
        if Path(plot).suffix[1:].lower() not in PLOT_FORMATS:
            raise FillerdetError(f"{plot}: a plot's name ends in .png, .svg or .pdf")
    detector = Detector.from_options({**detection, "labels": "all", "threshold": 0})
    settings = detector.method.settings
    read = open_corpus(corpus, mapping, (*listed(classes), *settings.labels), tiers)
    on_note(summarise(read) + "\n")
    trained_on = set(settings.trained_on.split())
    name, recordings = chosen_split(read, split, trained_on)
    if unknown := [label for label in read.labels if label not in settings.labels]:
        on_note(f"Not scored, as the model does not know them: {', '.join(unknown)}")
    labels = [label for label in settings.labels if group_of(label) in map(group_of, read.labels)]
    if not any(group_of(span.label) in map(group_of, labels) for recording in recordings for span in recording.spans):
        raise FillerdetError(
            f"{corpus}: there is nothing to score, as no label in {name} is one of {', '.join(settings.labels)}; "
            "see --map, --tier and --split"
        )
    on_note(f"Scoring {name}: {len(recordings)} recordings\n")
    if seen := sum(recording_key(recording) in trained_on for recording in recordings):
        on_note(f"The model trained on {seen} of them, so these figures flatter it\n")

    detector.prepare([str(recording.path) for recording in recordings])
    thresholds = {group: rule.threshold for group, rule in settings.rules_for(settings.labels, threshold).items()}
    report = build_report(
        evaluate_recordings(recordings, detector, thresholds, on_progress), labels, thresholds, errors
    )
    if plot:
        write_whole(Path(plot), as_plot(report, Path(plot).suffix[1:].lower()))
    return report
