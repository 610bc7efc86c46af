"""The `transcribe` function: a verbatim transcript with our fillers in place, or a fluent one."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from fillerdet.audio.sources import Audio
from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.speech import speakers_of_words
from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import bounds
from fillerdet.core.words import Transcript, Word, split_passages
from fillerdet.detection.detector import Detector
from fillerdet.detection.word_events import with_fillers
from fillerdet.language.identification import foreign_language
from fillerdet.language.punctuation import repunctuated
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, ignore
from fillerdet.text.choosing import cleaned, has_tagger, tagger_for
from fillerdet.text.translating import Translator, translator_for


def transcribe(
    audio: Audio,
    sample_rate: float | None = None,
    *,
    clean: bool = False,
    translator: StrPath | None = None,
    to: str | None = None,
    **detection: Any,
) -> Transcript:
    """Return the words of a recording, with the fillers that the recogniser dropped put back.

    clean: leave out the fillers, repeats, repairs, markers and fragments instead.
    translator, to: translate the fluent words, as for `clean`.
    detection: `transcript`, `recogniser`, `speakers` and the other options of `detect`.
    """
    detector, translating = transcribing_detector(detection), translator_for(translator, to)
    conversation = Conversation([detector.track(audio, sample_rate)])
    conversation.check_undamaged()
    return Transcript(conversation.tracks[0].path, spoken_words(conversation, clean, ignore, translating))


def transcribing_detector(options: Mapping[str, Any]) -> Detector:
    detector = Detector.from_options({**options, "method": "candidates"})
    if not detector.method.has_words:
        raise FillerdetError("a transcript needs words, so the recogniser cannot be none")
    return detector


def spoken_words(conversation: Conversation, clean: bool, on_note: OnNote, translator: Translator | None) -> list[Word]:
    """Return the words of all tracks, with their speakers. A word that is only bleed on a track is left out of it."""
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
    if not (clean or translator):
        return words
    passages = split_passages(words)
    tokens = [[word.text for word in passage] for passage in passages]
    language = foreign_language([word.text for word in words]) or "en"
    if has_tagger(language):
        texts = [own.texts for own in cleaned(tokens, tagger_for(language, None))]
    else:
        on_note("The words are not English or French, so only the fillers are left out")
        fillers = {bounds(event) for detection in conversation.detections() for event in detection.events}
        gone = [[bounds(word) in fillers for word in passage] for passage in passages]
        texts = [*map(repunctuated, tokens, gone)]
    texts = translator.in_place(texts, language) if translator else texts
    return [replace(word, text=text) for word, text in zip(chain(*passages), chain(*texts), strict=True) if text]
