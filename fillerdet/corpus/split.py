"""Naming splits, and holding recordings out where a corpus has no `dev` split."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import FILLER_GROUP
from fillerdet.corpus.types import DEV, TEST, TRAIN, Corpus, Recording
from fillerdet.runtime.resume import digest

SPLIT_SPELLINGS = {
    TRAIN: ("train", "training"),
    DEV: ("dev", "development", "val", "valid", "validation"),
    TEST: ("test", "testing", "eval", "evaluation"),
}
HELD_OUT_SHARE = 0.15


def split_named(name: str) -> str:
    return next((split for split, spellings in SPLIT_SPELLINGS.items() if name.strip().lower() in spellings), "")


def speaker_groups(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """Group the recordings that share a speaker, directly or through other recordings."""
    groups: dict[str, list[Recording]] = {}
    for recording in recordings:
        keys = recording.speakers or (str(recording.path),)
        known = {id(groups[key]): groups[key] for key in keys if key in groups}
        group, *others = sorted(known.values(), key=len, reverse=True) or [[]]
        for member in (*(moved for other in others for moved in other), recording):
            group.append(member)
            groups.update(dict.fromkeys(member.speakers or keys, group))
    return list({id(group): group for group in groups.values()}.values())


def chosen_split(
    corpus: Corpus, asked: str | None, trained_on: Collection[str] = ()
) -> tuple[str, Sequence[Recording]]:
    """Return the name and the recordings of the split to evaluate. `trained_on` has the model's `recording_key`s."""
    named = list(dict.fromkeys(recording.split for recording in corpus.recordings if recording.split))
    if asked is None:
        name = next((split for split in (DEV, TEST) if split in named), "all")
        unseen = [recording for recording in corpus.recordings if recording_key(recording) not in trained_on]
        if name == "all" and 0 < len(unseen) < len(corpus.recordings):
            return "what the model did not train on", unseen
    else:
        name = split_named(asked) or asked.strip().lower()
    # What training held out can be asked for, though the corpus does not name it.
    recordings = corpus.recordings if name == "all" else with_splits(corpus).in_split(name)
    if not recordings:
        raise FillerdetError(
            f"{corpus.folder}: no recording is in the split {name}; choose from {', '.join([*named, 'all'])}"
        )
    return name, recordings


def recording_key(recording: Recording) -> str:
    """Return a short hash of a recording's name and duration, which identifies it without revealing the name."""
    return digest(repr((recording.path.stem, round(recording.duration))).encode())[:10]


def with_splits(corpus: Corpus) -> Corpus:
    """Put unassigned recordings in `train`. If there is no `dev` split, move about 15% of the events there."""
    recordings = tuple(
        recording if recording.split else replace(recording, split=TRAIN) for recording in corpus.recordings
    )
    if any(recording.split == DEV for recording in recordings):
        return replace(corpus, recordings=recordings)

    def events(group: Sequence[Recording]) -> int:
        return sum(span.label in (*corpus.labels, FILLER_GROUP) for recording in group for span in recording.spans)

    def shuffled(group: Sequence[Recording]) -> bytes:
        """Return a sort key from the names, so that the choice is the same on every run and in every layout."""
        return min(hashlib.sha256(recording.path.stem.encode(errors="replace")).digest() for recording in group)

    training = [recording for recording in recordings if recording.split == TRAIN]
    groups = speaker_groups(training)
    if sum(events(group) > 0 for group in groups) < 2:
        groups = [[recording] for recording in training]
    held_out = set()
    # Both sides need recordings with events, and their share of those without.
    for alike in ([group for group in groups if events(group)], [group for group in groups if not events(group)]):
        sizes = {id(group): events(group) or 1 for group in alike}
        total, taken = sum(sizes.values()), 0
        for group in sorted(alike, key=shuffled):
            if taken < HELD_OUT_SHARE * total and taken + sizes[id(group)] <= total / 2:
                taken += sizes[id(group)]
                held_out |= {recording.path for recording in group}
    unit = "speakers" if len(groups) < len(training) else "recordings"
    names = Counter(path.name for path in sorted(held_out))
    note = {f"No dev split was given, so whole {unit} are held out": names} if names else {}
    recordings = tuple(
        replace(recording, split=DEV) if recording.path in held_out else recording for recording in recordings
    )
    return replace(corpus, recordings=recordings, notes=corpus.notes | note)
