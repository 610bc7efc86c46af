"""Converting frame scores to events."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fillerdet.core.clock import FRAME_SECONDS, to_frames
from fillerdet.core.events import Event
from fillerdet.core.labels import group_of
from fillerdet.core.masks import runs
from fillerdet.methods.crnn.calibration import Calibration

# Frames that score less are never part of an event.
SCORE_FLOOR = 0.05


@dataclass(frozen=True)
class SpanRule:
    """How one group's scores become events. Training chooses these on held-out recordings.

    An event lasts while the score stays above `edge` times its peak, and its confidence is its
    mean score after `calibration`. `threshold` then only keeps or drops it, so it never moves an edge.
    `cut_threshold` is the stricter one for cutting what nobody has reviewed.
    """

    threshold: float = 0.5
    edge: float = 0.5
    min_seconds: float = 0.1
    cut_threshold: float = 0.85
    calibration: Calibration | None = None

    def confidence(self, mean_score: float, seconds: float) -> float:
        return round(self.calibration.confidence(mean_score, seconds) if self.calibration else min(1.0, mean_score), 3)


def stored_rule(stored: dict[str, Any]) -> SpanRule:
    rule = SpanRule(**stored)
    return replace(rule, calibration=Calibration(*rule.calibration) if rule.calibration else None)


def find_events(
    scores: np.ndarray, labels: Sequence[str], rules: Mapping[str, SpanRule], first_frame: int = 0
) -> list[Event]:
    """Return the events of the label groups in `rules`, from scores of shape (frames, labels)."""
    events = []
    for group, rule in rules.items():
        columns = [column for column, label in enumerate(labels) if group_of(label) == group]
        for start, stop in peaks(scores[:, columns].sum(axis=1), rule):
            means = scores[start:stop, columns].mean(axis=0)
            confidence = rule.confidence(float(means.sum()), (stop - start) * FRAME_SECONDS)
            if confidence >= rule.threshold:
                times = (round((first_frame + frame) * FRAME_SECONDS, 3) for frame in (start, stop))
                events.append(Event(next(times), next(times), labels[columns[means.argmax()]], confidence))
    return sorted(events)


def peaks(score: np.ndarray, rule: SpanRule) -> Iterator[tuple[int, int]]:
    shortest = to_frames(rule.min_seconds)
    for start, stop in runs(score > SCORE_FLOOR):
        hill = score[start:stop]
        if len(hill) >= shortest:
            for first, last in runs(hill >= rule.edge * hill.max()):
                if last - first >= shortest:
                    yield start + first, start + last


class EventFinder:
    """A streaming `find_events`, which holds only the scores of an unfinished event.

    With `patience_frames`, an event is over that long after its score fell below its edge.
    Without, it waits for the floor, and gives exactly what `find_events` gives.
    """

    def __init__(self, labels: Sequence[str], rules: Mapping[str, SpanRule], patience_frames: int = 0) -> None:
        self.labels, self.rules, self.patience_frames = labels, rules, patience_frames
        self.columns = [column for column, label in enumerate(labels) if group_of(label) in rules]
        self.held = np.zeros((0, len(labels)), np.float32)
        self.first_frame = 0

    def push(self, scores: np.ndarray) -> list[Event]:
        self.held = np.concatenate([self.held, scores])
        score = self.held[:, self.columns].sum(axis=1)
        over = int(np.flatnonzero(score <= SCORE_FLOOR).max(initial=-1)) + 1
        if self.patience_frames and over < len(score):
            hill = score[over:]
            edge = min(rule.edge for rule in self.rules.values()) * hill.max()
            shortest = min(to_frames(rule.min_seconds) for rule in self.rules.values())
            ended = [stop for start, stop in runs(hill >= edge) if stop - start >= shortest]
            over += max((stop for stop in ended if stop <= len(hill) - self.patience_frames), default=0)
        return self.release(over)

    def finish(self) -> list[Event]:
        return self.release(len(self.held))

    def release(self, frames: int) -> list[Event]:
        events = find_events(self.held[:frames], self.labels, self.rules, self.first_frame)
        self.held = self.held[frames:]
        self.first_frame += frames
        return events
