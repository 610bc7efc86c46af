"""A model's findings beside the reference."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from fillerdet.candidates.method import Candidates
from fillerdet.corpus import Recording
from fillerdet.detection import Event
from fillerdet.detector import detect
from fillerdet.labels import group_of
from fillerdet.model import Model, ModelSettings
from fillerdet.parallel import core_count, threaded_map
from fillerdet.scoring import Comparison


@dataclass(frozen=True)
class Trial:
    """`candidates` are found at no threshold, and `events` are those that reach it."""

    recording: Recording
    candidates: Sequence[Event]
    events: Sequence[Event]

    def tally(self, labels: Collection[str]) -> "Counter[str]":
        recording = self.recording
        return Comparison(recording.spans, self.events, labels).tally(recording.duration, recording.written)


def run_trials(
    recordings: Sequence[Recording],
    model: Model,
    thresholds: Mapping[str, float],
    meter: Callable[[str, float], None],
    method: Candidates | None = None,
) -> list[Trial]:
    def run(recording: Recording) -> Trial:
        detection = detect(recording.path, labels="all", threshold=0, model=model, method=method, threads=1)
        kept = [event for event in detection.events if event.confidence >= thresholds[group_of(event.label)]]
        return Trial(replace(recording, duration=detection.duration), detection.events, kept)

    trials = []
    for trial in threaded_map(run, recordings, core_count(), ahead=16):
        trials.append(trial)
        meter(trial.recording.path.name, len(trials) / len(recordings))
    return trials


def thresholds_of(settings: ModelSettings, threshold: float | None = None) -> dict[str, float]:
    return {group: rule.threshold if threshold is None else threshold for group, rule in settings.rules.items()}


def total(trials: Sequence[Trial], labels: Collection[str]) -> "Counter[str]":
    counts: Counter[str] = Counter()
    for trial in trials:
        counts.update(trial.tally(labels))
    return counts
