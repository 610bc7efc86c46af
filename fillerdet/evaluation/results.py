"""A model's log beside the reference."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from fillerdet.candidates.method import Candidates
from fillerdet.core.events import Event
from fillerdet.core.labels import group_of
from fillerdet.core.parallel import core_count, threaded_map
from fillerdet.corpus.types import Recording
from fillerdet.crnn.model import Model, ModelSettings
from fillerdet.detection.detector import detect
from fillerdet.evaluation.scoring import Comparison


@dataclass(frozen=True)
class EvaluatedRecording:
    """`candidates` are found at no threshold, and `events` are those that reach it."""

    recording: Recording
    candidates: Sequence[Event]
    events: Sequence[Event]

    def tally(self, labels: Collection[str]) -> "Counter[str]":
        recording = self.recording
        return Comparison(recording.spans, self.events, labels).tally(recording.duration, recording.written)


def evaluate_recordings(
    recordings: Sequence[Recording],
    model: Model,
    thresholds: Mapping[str, float],
    meter: Callable[[str, float], None],
    method: Candidates | None = None,
) -> list[EvaluatedRecording]:
    def run(recording: Recording) -> EvaluatedRecording:
        detection = detect(recording.path, labels="all", threshold=0, model=model, method=method, threads=1)
        kept = [event for event in detection.events if event.confidence >= thresholds[group_of(event.label)]]
        return EvaluatedRecording(replace(recording, duration=detection.duration), detection.events, kept)

    evaluated = []
    for result in threaded_map(run, recordings, core_count(), ahead=16):
        evaluated.append(result)
        meter(result.recording.path.name, len(evaluated) / len(recordings))
    return evaluated


def thresholds_of(settings: ModelSettings, threshold: float | None = None) -> dict[str, float]:
    return {group: rule.threshold if threshold is None else threshold for group, rule in settings.rules.items()}


def total(evaluated: Sequence[EvaluatedRecording], labels: Collection[str]) -> "Counter[str]":
    counts: Counter[str] = Counter()
    for result in evaluated:
        counts.update(result.tally(labels))
    return counts
