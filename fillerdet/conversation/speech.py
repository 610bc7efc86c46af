"""Finding when each speaker of a conversation speaks."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import merge
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from fillerdet.audio.voice_activity import STEP_SAMPLES, VAD_STEP_SECONDS, speech_probability
from fillerdet.conversation.conversation import Conversation
from fillerdet.conversation.microphones import STEP_SECONDS
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.intervals import Interval, difference, intersection, union
from fillerdet.core.masks import intervals_of
from fillerdet.core.words import Word
from fillerdet.formats.transcripts.speakers import REACH_SECONDS
from fillerdet.runtime.parallel import core_count, threaded_map

CHUNK_STEPS, WARM_UP_STEPS, LEVEL_STEPS, BATCH = 2048, 32, 256, 4
LOUDEST_GAIN = 100
SHORTEST_SECONDS = 0.09
# A microphone's own sound, and a transcript's words, have gaps where the speech goes on.
OWN_GAP_SECONDS = 0.3
# A word is of a microphone that has its own sound in this share of it.
OWN_SHARE = 0.4


class SpeakerKey(NamedTuple):
    track: int
    name: str | None


def voice_activity(conversation: Conversation) -> list[Interval]:
    def probabilities(firsts: Sequence[int]) -> np.ndarray:
        """Score the chunks that start at these steps. They are equally long."""
        length = (WARM_UP_STEPS + min(CHUNK_STEPS, steps - firsts[0])) * STEP_SAMPLES
        parts = -(-length // (LEVEL_STEPS * STEP_SAMPLES))
        edges = np.linspace(0, length, parts + 1).round() / SAMPLE_RATE

        def levelled(start: float, end: float) -> np.ndarray:
            # The VAD misses very quiet speech.
            offsets = ((first - WARM_UP_STEPS) * VAD_STEP_SECONDS for first in firsts)
            block = np.stack([conversation.mix(offset + start, offset + end) for offset in offsets])
            block -= block.mean(axis=1, keepdims=True)
            block /= np.maximum(2 * np.maximum(block.max(axis=1), -block.min(axis=1)), 1 / LOUDEST_GAIN)[:, None]
            return block

        return speech_probability(starmap(levelled, pairwise(edges)))[:, WARM_UP_STEPS:].ravel()

    steps = max(1, int(conversation.duration / VAD_STEP_SECONDS))
    *whole, last = range(0, steps, CHUNK_STEPS)
    batches = [*(whole[at : at + BATCH] for at in range(0, len(whole), BATCH)), [last]]
    with threadpool_limits(1, "blas"):
        heard = np.concatenate(list(threaded_map(probabilities, batches, core_count())))
    return [
        interval for interval in intervals_of(heard > 0.5, VAD_STEP_SECONDS) if interval.duration > SHORTEST_SECONDS
    ]


def speech_by_speaker(conversation: Conversation) -> dict[SpeakerKey, list[Interval]]:
    """Return the speech intervals of each speaker. A track with unknown speakers has one entry, with no name."""
    voiced, found = voice_activity(conversation), {}
    own = conversation.microphones.own_sound() if conversation.microphones and len(conversation.groups) > 1 else None
    for track in range(len(conversation.tracks)):
        microphones, turns = conversation.microphones_of(track), conversation.turns_of(track)
        heard: dict[str | None, list[Interval]]
        if own is None:
            heard = {None: voiced if microphones or not conversation.groups else []}
        else:
            heard = {
                conversation.speakers[number]: intersection(
                    voiced, union(intervals_of(own[number], STEP_SECONDS), OWN_GAP_SECONDS)
                )
                for number in microphones
            }
        on_track = union(interval for intervals in heard.values() for interval in intervals)
        for name in conversation.speakers_of(track) or [None]:
            if turns:
                speech = intersection(
                    on_track, union((turn for turn in turns.turns if turn.label == name), OWN_GAP_SECONDS)
                )
            else:
                speech = heard.get(name, on_track if len(conversation.speakers_of(track)) < 2 else [])
            found[SpeakerKey(track, name)] = speech
        # Turns may cover only a part of the recording. The speech that no turn reaches has no name.
        if turns and (outside := difference(on_track, (turn.widened(REACH_SECONDS) for turn in turns.turns))):
            found[SpeakerKey(track, None)] = outside
    return found


def speakers_of_words(conversation: Conversation, track: int, words: Sequence[Word]) -> list[str | None]:
    """Return the speaker of each word that was recognised on a track."""
    if turns := conversation.turns_of(track):
        return turns.speakers_of(words)
    microphones = conversation.microphones
    if not microphones or len(conversation.groups) < 2:
        return [conversation.track_name(track)] * len(words)
    is_own = np.isin(np.arange(len(conversation.groups)), conversation.microphones_of(track))

    def microphone_of(word: Word) -> int:
        # Where two speak at once, the recogniser hears the track's own speaker. Levels decide the ties.
        shares = microphones.own_shares(word)
        return int((shares + (is_own & (shares >= OWN_SHARE)) + microphones.relative_levels(word) / 1000).argmax())

    return [conversation.speakers[microphone_of(word)] for word in words]


def words_of_track(conversation: Conversation, track: int) -> list[Word]:
    """Return a track's words with their speakers, without those that are only bleed on it."""
    read, own = conversation.tracks[track], (None, *conversation.speakers_of(track))
    heard = [word for word in read.words or () if read.is_understood or not word.is_guess]
    named = zip(heard, speakers_of_words(conversation, track, heard), strict=True)
    return [replace(word, speaker=speaker) for word, speaker in named if speaker in own]


def words_of(conversation: Conversation) -> list[Word]:
    """Return the words of all tracks with their speakers, in order of time."""
    tracks = (words_of_track(conversation, track) for track in range(len(conversation.tracks)))
    return list(merge(*tracks, key=lambda word: word.start))
