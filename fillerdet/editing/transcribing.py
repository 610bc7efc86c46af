"""A verbatim transcript, with our fillers in their places, or a fluent one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fillerdet.analysis.fluency import speakers_of_words
from fillerdet.core.errors import DamagedAudioError, FillerdetError
from fillerdet.core.intervals import bounds
from fillerdet.core.progress import OnNote, ignore
from fillerdet.core.words import Transcript, Word
from fillerdet.detection.conversation import Conversation
from fillerdet.detection.detector import Audio, Detector
from fillerdet.detection.word_events import spoken_passages, with_fillers
from fillerdet.text.choosing import foreign_language, tagger_for
from fillerdet.text.mending import mended
from fillerdet.text.tagger import KEEP


def transcribe(audio: Audio, sample_rate: float | None = None, *, clean: bool = False, **detection: Any) -> Transcript:
    """The words of a recording, with the fillers that the recogniser dropped put back.

    clean: leave out the fillers, repeats, repairs, markers and fragments instead.
    detection: `transcript`, `recogniser`, `speakers` and the other options of `detect`.
    """
    detector = transcribing_detector(detection)
    conversation = Conversation([detector.track(audio, sample_rate)])
    if conversation.tracks[0].detection.damage:
        raise DamagedAudioError(conversation.detections()[0])
    return Transcript(conversation.tracks[0].path, spoken_words(conversation, clean, ignore))


def transcribing_detector(options: Mapping[str, Any]) -> Detector:
    detector = Detector.from_options({**options, "method": "candidates"})
    if not detector.method.has_words:
        raise FillerdetError("a transcript needs words, so the recogniser cannot be none")
    return detector


def spoken_words(conversation: Conversation, clean: bool, on_note: OnNote) -> list[Word]:
    """Of all tracks. A word that one only overheard is left to the track of its speaker."""
    words: list[Word] = []
    for track, detection in enumerate(conversation.detections()):
        heard = detection.words or ()
        named = [
            replace(word, speaker=speaker)
            for word, speaker in zip(heard, speakers_of_words(conversation, track, heard), strict=True)
        ]
        words += with_fillers([word for word in named if word.speaker in (None, *detection.speakers)], detection.events)
    if len(conversation.tracks) > 1:
        words.sort(key=lambda word: word.middle)
    if clean and foreign_language([word.text for word in words]) is not None:
        on_note("The words are not English, so only the fillers are left out")
        fillers = [event for detection in conversation.detections() for event in detection.events]
        return [word for word in words if not any(bounds(word) == bounds(event) for event in fillers)]
    return fluent_words(words) if clean else words


def fluent_words(words: Sequence[Word]) -> list[Word]:
    passages = spoken_passages(words)
    tokens = [[word.text for word in passage] for passage in passages]
    texts = (
        mended(said, [tag.label != KEEP for tag in tags])
        for said, tags in zip(tokens, tagger_for("en", None).tags(tokens), strict=True)
    )
    return [
        replace(word, text=text)
        for pair in zip(passages, texts, strict=True)
        for word, text in zip(*pair, strict=True)
        if text
    ]
