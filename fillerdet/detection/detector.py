"""The `detect` function, and the `Detector` behind it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from fillerdet.audio.cache import AudioCache
from fillerdet.audio.sources import Audio, streams_of
from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.tracks import Track
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLERS, WORD_LABELS, chosen_labels
from fillerdet.detection.reading import Keep, OnSeconds, read_streams
from fillerdet.formats.transcripts.speakers import SpeakerFiles
from fillerdet.formats.transcripts.word_times import TranscriptSource
from fillerdet.methods.base import Findings, Method, Search
from fillerdet.methods.crnn.method import CrnnMethod
from fillerdet.methods.crnn.model import Model, load_model
from fillerdet.methods.verifier.method import VerifierMethod
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath, file_identity
from fillerdet.runtime.parallel import core_count

# One decoder cannot feed more scoring threads, and each thread costs memory.
MAX_THREADS = 6


def detect(
    audio: Audio,
    sample_rate: float | None = None,
    *,
    labels: str | Iterable[str] | None = None,
    threshold: float | None = None,
    model: Model | StrPath | None = None,
    method: str | None = None,
    transcript: TranscriptSource | None = None,
    recogniser: StrPath | None = None,
    listener: StrPath | None = None,
    speakers: StrPath | None = None,
    stream: int | None = None,
    scores: bool = False,
    threads: int | None = None,
    on_progress: OnSeconds | None = None,
) -> Detection:
    """Find fillers in an audio or video file, its bytes, an open file, or an array of samples at `sample_rate`.

    labels: which to list, such as "um", ["uh", "nonverbal"] or "all" sounds. By default uh and um.
        With words, also "marker", "repeat", "repair" and "fragment", or "words" for those four.
    threshold: the least confidence to list. By default the model's own.
    model: a folder that `train` wrote, or a `Model`. By default the bundled one.
    method: "verifier", the default where the model has one; "crnn", its first stage alone, which is faster; or
        "candidates", which the next three also choose.
    transcript: word times, as a file, a folder of files, Whisper's dict, or a list of (start, end, text).
    recogniser: a CTC or Whisper model's Hugging Face name or folder, or "none" to do without words.
    listener: Whisper small's name or folder, or "none" to do without it.
    speakers: a file or folder that says who speaks when. By default each separate microphone is a speaker.
    stream: which of a file's audio streams to read, counting from 1. By default all.
    scores: keep each frame's scores, as the result's `scores`.
    threads: how many score the audio. By default one for each core.
    on_progress: called with the seconds read and the seconds expected, which may be 0.

    Raises FillerdetError for bad input, and DamagedAudioError for a file that reads only in part.
    """
    detector = Detector(labels, threshold, model, method, transcript, recogniser, listener, speakers, stream)
    detector.check_has_words()
    track = detector.track(audio, sample_rate, keep_scores=scores, threads=threads, on_progress=on_progress)
    conversation = Conversation([track])
    conversation.check_undamaged()
    return conversation.detections()[0]


class Detector:
    """Detects events with the options of `detect`, which are validated once for any number of recordings."""

    def __init__(
        self,
        labels: str | Iterable[str] | None = None,
        threshold: float | None = None,
        model: Model | StrPath | None = None,
        method: str | None = None,
        transcript: TranscriptSource | None = None,
        recogniser: StrPath | None = None,
        listener: StrPath | None = None,
        speakers: StrPath | None = None,
        stream: int | None = None,
    ) -> None:
        self.method = chosen_method(load_model(model), method, transcript, recogniser, listener)
        self.labels = chosen_labels(labels, self.method.settings.labels)
        self.labels_were_named = labels is not None
        self.word_labels = [
            label for label in self.labels if label in WORD_LABELS and label not in self.method.settings.labels
        ]
        # Fillers are evidence of a repair, whether they are listed or not.
        self.rules = self.method.settings.rules_for(
            [*self.labels, *FILLERS] if self.word_labels else self.labels, threshold
        )
        self.threshold = threshold
        self.speakers, self.stream = SpeakerFiles(speakers) if speakers else None, stream
        self.recordings: Sequence[str] = ()
        self.inputs = [*(self.speakers.files if self.speakers else ()), *self.method.inputs]

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Detector":
        """Create a detector from keyword options, with a clear error for an unknown one."""
        if unknown := options.keys() - signature(cls).parameters.keys():
            raise FillerdetError(f"there is no option named {min(unknown)}")
        return cls(**options)

    def list_down_to(self, threshold: float | None) -> None:
        """Lower the listing thresholds to `threshold`, where they are higher."""
        lowered = self.method.settings.rules_for(self.labels, threshold)
        self.rules = {
            group: min(rule, lowered.get(group, rule), key=lambda rule: rule.threshold)
            for group, rule in self.rules.items()
        }

    @property
    def fingerprint(self) -> str:
        speakers = self.speakers and [*map(file_identity, self.speakers.files)]
        return repr((self.method.fingerprint, self.labels, self.rules, self.threshold, speakers, self.stream))

    @property
    def cut_thresholds(self) -> dict[str, float]:
        return {group: rule.cut_threshold for group, rule in self.method.settings.rules.items()}

    def prepare(self, recordings: Sequence[str]) -> None:
        self.recordings = recordings
        self.check_has_words()
        self.method.prepare(recordings)

    def check_has_words(self) -> None:
        if self.word_labels and not self.method.has_words:
            raise FillerdetError(f"{self.word_labels[0]} is a label of words; add --transcript, or --method candidates")

    def track(
        self,
        audio: Audio,
        sample_rate: float | None = None,
        *,
        keep: Keep = Keep.EVENTS,
        keep_scores: bool = False,
        threads: int | None = None,
        on_progress: OnSeconds | None = None,
        find: Callable[[Iterable[np.ndarray], Search], Findings] | None = None,
    ) -> Track:
        """Read one recording, and return its events. `find`, if given, replaces the method's own search."""
        path = os.fspath(audio) if isinstance(audio, str | os.PathLike) else None
        transcript = self.method.transcript_of(path)
        turns = self.speakers.of(path, self.recordings) if self.speakers else None
        search = Search(self.rules, min(threads or core_count(), MAX_THREADS), transcript, keep_scores)
        cache = AudioCache() if keep >= Keep.AUDIO else None
        with closing(streams_of(audio, sample_rate, self.stream)) as streams:
            media, found, levels = read_streams(
                streams, lambda blocks: (find or self.method.find)(blocks, search), keep, cache, on_progress
            )
        if transcript and not media.damage:
            transcript.check_fits(media.duration)
        events = found.events
        if self.word_labels and not find:
            from fillerdet.detection.word_events import word_events

            said = word_events(found.words or (), events, self.threshold, path or "the audio")
            events = events + [replace(event, end=min(event.end, media.duration)) for event in said]
        return Track(
            media,
            [event for event in events if event.label in self.labels],
            self.labels,
            self.cut_thresholds,
            None if found.words is None else tuple(found.words),
            found.scores,
            levels,
            cache,
            turns,
        )


def chosen_method(
    model: Model,
    method: str | None,
    transcript: TranscriptSource | None,
    recogniser: StrPath | None,
    listener: StrPath | None,
) -> Method:
    with_words = transcript is not None or bool(recogniser or listener)
    if method not in (None, "verifier", "crnn", "candidates"):
        raise FillerdetError(f"the method is verifier, crnn or candidates, not {method}")
    if method in ("verifier", "crnn") and with_words:
        raise FillerdetError("--transcript, --recogniser and --listener need the candidates method")
    if method == "verifier" and not model.settings.verifier:
        raise FillerdetError(f"{model.folder}: this model has no verifier; one trained from the bundled model has")
    if method != "candidates" and not with_words:
        return VerifierMethod(model) if model.settings.verifier and method != "crnn" else CrnnMethod(model)
    from fillerdet.methods.candidates.method import CandidatesMethod

    return CandidatesMethod(model, transcript, recogniser, listener)
