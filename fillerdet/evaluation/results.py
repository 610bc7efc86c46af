"""Running a detector on labelled recordings."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from fillerdet.conversation.conversation import Conversation
from fillerdet.core.events import Event
from fillerdet.core.labels import group_of
from fillerdet.corpus.types import Recording
from fillerdet.detection.detector import Detector
from fillerdet.evaluation.scoring import Comparison
from fillerdet.runtime.parallel import core_count, threaded_map
from fillerdet.runtime.progress import OnProgress


@dataclass(frozen=True)
class EvaluatedRecording:
    """One recording's results. `candidates` are the events at any confidence, and `events` those over the threshold."""

    recording: Recording
    candidates: Sequence[Event]
    events: Sequence[Event]

    def tally(self, labels: Collection[str]) -> "Counter[str]":
        recording = self.recording
        return Comparison(recording.spans, self.events, labels).tally(recording.duration, recording.written)


def evaluate_recordings(
    recordings: Sequence[Recording], detector: Detector, thresholds: Mapping[str, float], on_progress: OnProgress
) -> list[EvaluatedRecording]:
    """Detect the events of each recording. `detector` must list every label, at any confidence."""

    threads = max(1, core_count() // max(1, len(recordings)))

    def run(recording: Recording) -> EvaluatedRecording:
        conversation = Conversation([detector.track(recording.path, threads=threads)])
        conversation.check_undamaged()
        (detection,) = conversation.detections()
        kept = [event for event in detection.events if event.confidence >= thresholds[group_of(event.label)]]
        return EvaluatedRecording(replace(recording, duration=detection.duration), detection.events, kept)

    evaluated = []
    for result in threaded_map(run, recordings, core_count(), ahead=16):
        evaluated.append(result)
        on_progress(result.recording.path.name, len(evaluated) / len(recordings))
    return evaluated


def total(evaluated: Sequence[EvaluatedRecording], labels: Collection[str]) -> "Counter[str]":
    counts: Counter[str] = Counter()
    for result in evaluated:
        counts.update(result.tally(labels))
    return counts
