"""The `detect` function, and the `Detector` behind it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from fillerdet.audio.cache import AudioCache
from fillerdet.audio.sources import Audio, streams_of
from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.tracks import Track
from fillerdet.core.errors import FillerdetError, passed_to
from fillerdet.core.events import GAP_CUT_THRESHOLD, Event
from fillerdet.core.labels import FILLERS, REPEAT, RETAKE, SPOKEN_LABELS, chosen_labels, group_of
from fillerdet.core.words import Word, is_understood
from fillerdet.detection.reading import Keep, OnSeconds, read_streams
from fillerdet.detection.word_store import WordStore
from fillerdet.formats.transcripts.speakers import SpeakerFiles
from fillerdet.formats.transcripts.word_times import TranscriptSource
from fillerdet.language.identification import foreign_language
from fillerdet.methods.base import Findings, Method, Search
from fillerdet.methods.crnn.method import CrnnMethod
from fillerdet.methods.crnn.model import Model, load_model
from fillerdet.methods.crnn.spans import SpanRule
from fillerdet.methods.verifier.method import VerifierMethod
from fillerdet.results.detection import Detection
from fillerdet.runtime.files import StrPath, file_identity
from fillerdet.runtime.parallel import core_count
from fillerdet.runtime.progress import OnNote, OnProgress, ignore

# One decoder cannot feed more scoring threads, and each thread costs memory.
MAX_THREADS = 6
# Lower than for other words, as the second take still says what a wrong cut removes.
REPEAT_CUT_THRESHOLD = 0.7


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
        With words, also "marker", "repeat", "repair" and "fragment", or "words" for those four; and "retake".
    threshold: the least confidence to list. By default the model's own.
    model: a folder that `train` wrote, or a `Model`. By default the bundled one.
    method: "verifier", the default where the model has one; "crnn", its first stage alone, which is faster; or
        "candidates", which the next three also choose.
    transcript: word times, as a file, a folder of files, Whisper's dict, or a list of (start, end, text).
    recogniser: a TDT, CTC or Whisper model's Hugging Face name or folder, or "none" to do without words.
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
            label for label in self.labels if label in SPOKEN_LABELS and label not in self.method.settings.labels
        ]
        # Fillers are evidence of a repair, whether they are listed or not.
        self.rules = self.method.settings.rules_for(
            [*self.labels, *FILLERS] if self.word_labels else self.labels, threshold
        )
        self.threshold = threshold
        self.speakers, self.stream = SpeakerFiles(speakers) if speakers else None, stream
        self.recordings: Sequence[str] = ()
        self.inputs = [*(self.speakers.files if self.speakers else ()), *self.method.inputs]
        self.store = WordStore(name, bool(recogniser), stream) if (name := self.method.recogniser) else None
        # `edit`, `transcribe` and `review --edit` need words even where events are given, and store them.
        self.needs_words = self.stores_words = False
        # `edit` also lists the fillers under the threshold whose cuts can lose no word.
        self.lists_harmless_cuts = False
        self.on_note: OnNote = ignore
        self.is_prepared = False

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Detector":
        """Create a detector from keyword options, with a clear error for an unknown one."""
        if unknown := options.keys() - signature(cls).parameters.keys():
            raise FillerdetError(f"there is no option named {min(unknown)}")
        return cls(**options)

    def list_down_to(self, threshold: float | None) -> None:
        """Lower the listing thresholds to `threshold`, where they are higher."""
        self.rules = self.rules_down_to(threshold, self.labels)

    def rules_down_to(self, threshold: float | None, labels: Sequence[str]) -> dict[str, SpanRule]:
        lowered = self.method.settings.rules_for(labels, threshold)
        return {
            group: min(rule, lowered.get(group, rule), key=lambda rule: rule.threshold)
            for group, rule in self.rules.items()
        }

    @property
    def fingerprint(self) -> str:
        speakers = self.speakers and [*map(file_identity, self.speakers.files)]
        return repr((self.method.fingerprint, self.labels, self.rules, self.threshold, speakers, self.stream))

    @property
    def cut_thresholds(self) -> dict[str, float]:
        of_words = {REPEAT: REPEAT_CUT_THRESHOLD} if REPEAT in self.word_labels else {}
        return of_words | {group: rule.cut_threshold for group, rule in self.method.settings.rules.items()}

    def prepare(self, recordings: Sequence[str], on_note: OnNote = ignore, on_progress: OnProgress = ignore) -> None:
        """Check the options against the recordings, and load the models. It is done only once."""
        if not self.is_prepared:
            # A detector without a recogniser may be sent to a worker process, which a callback cannot.
            self.recordings, self.on_note = recordings, on_note if self.method.has_words else ignore
            self.check_has_words()
            self.method.prepare(recordings, not all(map(self.has_stored_words, recordings)), on_note, on_progress)
            self.is_prepared = True

    def has_stored_words(self, path: str) -> bool:
        return self.store is not None and self.store.read(path) is not None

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
        rules = self.rules_down_to(GAP_CUT_THRESHOLD, FILLERS) if self.lists_harmless_cuts else self.rules
        search = Search(rules, min(threads or core_count(), MAX_THREADS), transcript, keep_scores)
        stored = self.store.read(path) if self.store else None
        recognised: list[list[Word]] = []
        identity = file_identity(path) if path and os.path.isfile(path) else None

        def search_stream(blocks: Iterable[np.ndarray]) -> Findings:
            known = stored[len(recognised)] if stored and len(recognised) < len(stored) else None
            found = (find or self.method.find)(blocks, replace(search, recognised=known))
            recognised.append(found.words or [])
            return found

        finds_word_events = bool(self.word_labels and not find)
        with ExitStack() as resources:
            cache = resources.enter_context(closing(AudioCache())) if keep >= Keep.AUDIO or finds_word_events else None
            with closing(streams_of(audio, sample_rate, self.stream)) as streams:
                media, found, levels = read_streams(streams, search_stream, keep, cache, on_progress)
            if transcript and not media.damage:
                transcript.check_fits(media.duration)
            words = None if found.words is None else tuple(found.words)
            track = Track(
                media, found.events, self.labels, self.cut_thresholds, words, found.scores, levels, cache, turns
            )
            if self.lists_harmless_cuts:
                ordered = sorted(words or (), key=lambda word: word.middle)
                track.events = [
                    event
                    for event in track.events
                    if event.confidence >= self.rules[group_of(event.label)].threshold
                    or event.is_harmless_to_cut(ordered)
                ]
            track.is_understood = not self.store or is_understood(words or (), found.speech_seconds)
            # A track with mostly faint bleed is not understood, and is still used beside the others.
            is_usable = (words and track.is_understood) or len(self.recordings) > 1
            if self.stores_words and identity and is_usable and not (stored or media.damage or find):
                self.store_words(track.path, identity, recognised)
            if finds_word_events:
                track.events = track.events + self.word_events(track)
            track.events = [event for event in track.events if event.label in self.labels]
            if keep < Keep.AUDIO:
                return replace(track, cache=None)
            resources.pop_all()
            return track

    def store_words(self, path: str, identity: tuple[str, int, int], streams: list[list[Word]]) -> None:
        with passed_to(lambda error: self.on_note(f"{error}, so the words will be recognised again next time")):
            if self.store:
                self.store.write(path, identity, streams)

    def word_events(self, track: Track) -> list[Event]:
        from fillerdet.detection.retakes import retakes_in
        from fillerdet.detection.word_events import word_events

        events = retakes_in(track) if RETAKE in self.word_labels else []
        if self.word_labels != [RETAKE]:
            if foreign_language([word.text for word in track.words or ()]) is None:
                events += word_events(track)
            elif self.needs_words and track.is_understood:
                self.on_note(f"{track.path}: its words are not English, so its repeats and cut-off words stay")
            elif not self.needs_words:
                raise FillerdetError(
                    f"{track.path}: its words are not English, and only English repeats and markers are found"
                )
        return [
            replace(event, end=min(event.end, track.media.duration))
            for event in events
            if event.confidence >= (self.threshold or 0) and event.start < track.media.duration
        ]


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
