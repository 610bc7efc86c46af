"""The `transcribe` function: a verbatim transcript with our fillers in place, or a fluent one."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from fillerdet.audio.sources import Audio
from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.speech import words_of_track
from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import bounds
from fillerdet.core.labels import EDITING_LABELS, FILLERS, label_names
from fillerdet.core.words import Transcript, Word, split_passages
from fillerdet.detection.detector import Detector
from fillerdet.detection.word_events import with_cut_off_words, with_fillers
from fillerdet.formats.transcripts.cues import in_turns
from fillerdet.language.identification import foreign_language
from fillerdet.language.punctuation import repunctuated
from fillerdet.methods.candidates.method import NONE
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

    The recognised words of a file are stored beside it, and used again.
    """
    detector, translating = transcribing_detector(detection), translator_for(translator, to)
    conversation = Conversation([detector.track(audio, sample_rate)])
    conversation.check_undamaged()
    return Transcript(conversation.tracks[0].path, spoken_words(conversation, clean, ignore, translating))


def transcribing_detector(options: Mapping[str, Any]) -> Detector:
    """Return a detector that always has words, and stores those that it recognises.

    The Whisper classifier is off unless it is named, as it would nearly double the time.
    """
    chosen = {"method": options.get("method") or "candidates", "listener": options.get("listener") or NONE}
    if str(options.get("recogniser") or "").lower() == NONE or chosen["method"] != "candidates":
        raise FillerdetError("this needs words, so the method is candidates and the recogniser cannot be none")
    detector = Detector.from_options({**options, **chosen})
    detector.needs_words = detector.stores_words = True
    return detector


def editing_detector(options: Mapping[str, Any]) -> Detector:
    """Return the detector of `edit`. Its `labels` add to the default ones, unless they name uh or um."""
    names = label_names(options.get("labels") or ())
    is_whole_list = bool(names & set(FILLERS))
    detector = transcribing_detector({**options, "labels": names if is_whole_list else {*names, *EDITING_LABELS}})
    detector.labels_were_named, detector.lists_harmless_cuts = is_whole_list, True
    return detector


def check_understood(conversation: Conversation) -> None:
    """Raise an error that says why, if the recogniser found no words to work with."""
    if any(track.words and track.is_understood for track in conversation.tracks):
        return
    for track in (track for track in conversation.tracks if not track.is_understood):
        raise FillerdetError(
            f"{track.path}: the recogniser could not make out its speech, which may be in a language that it lacks. "
            "The default knows 25 European languages; for others, add --recogniser openai/whisper-small, or use "
            "fillerdet cut, which needs no words"
        )
    raise FillerdetError(f"{', '.join(track.path for track in conversation.tracks)}: no speech was found")


def spoken_words(conversation: Conversation, clean: bool, on_note: OnNote, translator: Translator | None) -> list[Word]:
    """Return the words of all tracks, with their speakers and with the fillers that the recogniser left out."""
    check_understood(conversation)
    words: list[Word] = []
    for track, detection in enumerate(conversation.detections()):
        heard = words_of_track(conversation, track)
        if any(word.is_aligned for word in heard) and not foreign_language([word.text for word in heard]):
            heard = with_cut_off_words(heard)
        words += with_fillers(heard, detection.events)
    if len(conversation.tracks) > 1:
        words.sort(key=lambda word: word.middle)
    if not (clean or translator):
        return words
    passages = split_passages(chain(*in_turns(words)))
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
    fluent = [replace(word, text=text) for word, text in zip(chain(*passages), chain(*texts), strict=True) if text]
    return sorted(fluent, key=lambda word: word.middle) if len(conversation.tracks) > 1 else fluent
