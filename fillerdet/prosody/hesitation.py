"""The `hesitation` function: rating each chunk of speech."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from fillerdet.audio.contours import contours_of
from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.speech import SpeakerKey, speech_by_speaker
from fillerdet.core.errors import FillerdetError, OnError, passed_to, reraise
from fillerdet.core.intervals import Interval, bounds, overlapping
from fillerdet.core.labels import FILLER_GROUP, group_of
from fillerdet.detection.detector import Detector
from fillerdet.detection.recordings import Recordings
from fillerdet.formats.labels.files import source_for
from fillerdet.formats.labels.ratings import Stretch, read_stretches
from fillerdet.prosody.committee import Committee, load_committee
from fillerdet.prosody.features import FEATURES, Prosody, to_frames, with_relative
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress, ignore

PAST_THE_END_SECONDS = 0.5


@dataclass(frozen=True)
class Chunk(Interval):
    """Speech between pauses. `features` is a row of FEATURES; without speech it is None, and there is no rating."""

    file: str
    speaker: str | None
    features: np.ndarray | None = field(compare=False, repr=False)
    hesitation: float | None = None
    doubt: float | None = None
    causes: tuple[str, ...] = ()

    def to_record(self, with_features: bool) -> dict[str, Any]:
        record = {name: getattr(self, name) for name in ("file", "start", "end", "hesitation", "doubt", "speaker")}
        values = [None] * len(FEATURES) if self.features is None else self.features.round(4).tolist()
        return (
            record
            | {"causes": ", ".join(self.causes)}
            | dict(zip(FEATURES, values, strict=True) if with_features else ())
        )


def chunks_of(
    conversation: Conversation,
    spans: Mapping[str, Sequence[Stretch]] | None = None,
    speech: Mapping[SpeakerKey, Sequence[Interval]] | None = None,
) -> list[Chunk]:
    """Return the chunks with their features, in order of time. With `spans` by track path, return those instead."""
    speech = speech_by_speaker(conversation) if speech is None else speech
    contours, found = contours_of(conversation.mix, conversation.duration), []
    for number, detection in enumerate(conversation.detections()):
        path = detection.path or ""
        fillers = [e for e in detection.events if group_of(e.label) == FILLER_GROUP]
        voices = {
            name: Prosody(contours, own, (filler for filler in fillers if filler.speaker == name))
            for (track, name), own in speech.items()
            if track == number
        }
        given = None if spans is None else spans.get(path, ())
        for span in (span for span in given or () if span.end > detection.duration + PAST_THE_END_SECONDS):
            raise FillerdetError(f"{span.where}: ends at {span.end:g} s, but {path} lasts {detection.duration:.1f} s")
        found += measured(path, voices, given)
    return sorted(found, key=bounds) if spans is None else found


def measured(path: str, voices: Mapping[str | None, Prosody], spans: Sequence[Stretch] | None) -> list[Chunk]:
    """Measure one track's chunks or spans. A speaker's usual values come from their spans and their other chunks."""
    given = sorted(spans or (), key=bounds)
    by_speaker: dict[str | None, list[tuple[int | None, dict[str, float] | None]]] = defaultdict(list)
    chunks: list[Chunk] = []
    for span in spans or ():
        name = max(voices, key=lambda name: int(voices[name].sounding[to_frames(span)].sum()))
        by_speaker[span.speaker or name].append((len(chunks), voices[name].features(span)))
        chunks.append(Chunk(span.start, span.end, path, span.speaker or name, None))
    for name, voice in voices.items():
        # Where the spans name one speaker and nothing else does, the rest of the speech is theirs.
        owner = next(iter(by_speaker)) if len(by_speaker) == len(voices) == 1 else name
        for chunk, near in zip(voice.chunks, overlapping(voice.chunks, given), strict=True):
            if not near:
                by_speaker[owner].append((len(chunks) if spans is None else None, voice.features(chunk)))
                chunks += [Chunk(round(chunk.start, 3), round(chunk.end, 3), path, name, None)] * (spans is None)
    for listed in by_speaker.values():
        spoken = [(index, measures) for index, measures in listed if measures]
        for (index, _), row in zip(spoken, with_relative([measures for _, measures in spoken]), strict=True):
            if index is not None:
                chunks[index] = replace(chunks[index], features=row)
    return chunks


def feature_rows(chunks: Iterable[Chunk]) -> np.ndarray:
    return np.array([chunk.features for chunk in chunks if chunk.features is not None]).reshape(-1, len(FEATURES))


def rated(chunks: Sequence[Chunk], committee: Committee, with_causes: bool = True) -> Iterator[Chunk]:
    rows = feature_rows(chunks)
    causes = committee.causes(rows) if with_causes else [()] * len(rows)
    results = zip(*(values.tolist() for values in committee.rate(rows)), causes, strict=True)
    for chunk in chunks:
        if chunk.features is not None:
            rating, doubt, named = next(results)
            chunk = replace(chunk, hesitation=round(rating, 3), doubt=round(doubt, 3), causes=named)
        yield chunk


def spans_for(recordings: Sequence[str], path: Path, tiers: Sequence[str]) -> dict[str, list[Stretch]]:
    by_name = read_stretches(path, tiers)
    if not by_name:
        raise FillerdetError(f"{path}: holds no stretches; give a label file, or a table of file, start and end")
    matched = {audio: own for audio in recordings if (own := source_for(audio, by_name, path, recordings))}
    if not matched and len(recordings) == 1 and by_name.keys() == {""}:
        return {recordings[0]: by_name[""]}
    if not matched:
        raise FillerdetError(f"{path}: is about {next(iter(by_name)) or path.stem}, which is not among the recordings")
    return matched


def hesitation(
    audio: StrPath | Iterable[StrPath],
    *,
    spans: StrPath | None = None,
    tiers: str | Sequence[str] = (),
    model: StrPath | None = None,
    features: bool = False,
    speakers: StrPath | None = None,
    conversation: bool | None = None,
    on_progress: OnProgress = ignore,
    on_note: OnNote = ignore,
    on_error: OnError = reraise,
) -> list[dict[str, Any]]:
    """Return a row for each chunk of speech, with its `hesitation` from -3 (sure) to 3, its `doubt` and its `causes`.

    spans: a label file, or a table of file, start and end, with the stretches to rate instead. `tiers` picks its tiers.
    model: a folder that `train` wrote for the task "hesitation". It rates on the scale that it learned.
    features: add what was measured of each.
    speakers, conversation, on_error: as for `stats`.
    """
    committee, detector = load_committee(model), Detector(speakers=speakers)
    recordings = Recordings(audio, detector, conversation=conversation, on_note=on_note, on_error=on_error)
    names = [tiers] if isinstance(tiers, str) else tiers
    given = spans_for(recordings.paths, Path(spans), names) if spans else None
    if given and (left := [path for path in recordings.paths if path not in given]):
        on_note(f"{spans}: has no stretches of {left[0]}" + (f" and {len(left) - 1} more" if left[1:] else ""))
    records = []
    for group in recordings.conversations(on_progress, only=given):
        with passed_to(on_error):
            records += [chunk.to_record(features) for chunk in rated(chunks_of(group, given), committee)]
    return records
