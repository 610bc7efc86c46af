"""From frame scores to events."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fillerdet.clock import FRAME_SECONDS, to_frames
from fillerdet.detection import Event
from fillerdet.labels import group_of

# Frames that score less are never part of an event.
SCORE_FLOOR = 0.05


@dataclass(frozen=True)
class SpanRule:
    """How one group's scores become events. Training chooses these on held-out recordings.

    An event lasts while the score stays above `edge` times its peak, and its confidence is its
    mean score. `threshold` then only keeps or drops it, so changing it never moves an edge.
    """

    threshold: float = 0.5
    edge: float = 0.5
    min_seconds: float = 0.1


def runs(mask: np.ndarray) -> list[list[int]]:
    """[start, stop] of each stretch of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()


def find_events(
    scores: np.ndarray, labels: Sequence[str], rules: Mapping[str, SpanRule], first_frame: int = 0
) -> list[Event]:
    """Events of the groups in `rules`, from scores of shape (frames, labels)."""
    events = []
    for group, rule in rules.items():
        columns = [column for column, label in enumerate(labels) if group_of(label) == group]
        for start, stop in peaks(scores[:, columns].sum(axis=1), rule):
            means = scores[start:stop, columns].mean(axis=0)
            confidence = round(min(1.0, float(means.sum())), 3)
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
    """`find_events` for scores that arrive in pieces. It holds only an unfinished event's scores."""

    def __init__(self, labels: Sequence[str], rules: Mapping[str, SpanRule]) -> None:
        self.labels, self.rules = labels, rules
        self.events: list[Event] = []
        self.held = np.zeros((0, len(labels)), np.float32)
        self.first_frame = 0

    def push(self, scores: np.ndarray) -> None:
        self.held = np.concatenate([self.held, scores])
        quiet = np.flatnonzero(self.held.sum(axis=1) <= SCORE_FLOOR)
        if len(quiet):
            self.release(int(quiet[-1]) + 1)

    def finish(self) -> list[Event]:
        self.release(len(self.held))
        return self.events

    def release(self, frames: int) -> None:
        self.events += find_events(self.held[:frames], self.labels, self.rules, self.first_frame)
        self.held = self.held[frames:]
        self.first_frame += frames
