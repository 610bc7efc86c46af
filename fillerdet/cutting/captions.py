"""Moving the times of subtitles, transcripts and label files with a cut, and deleting the words that were cut."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fillerdet.core.clock import format_time
from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval, overlapping
from fillerdet.core.labels import group_of
from fillerdet.core.words import MOST_WORDS_PAST_THE_END
from fillerdet.cutting.plan.edits import KEPT, OWN_LABEL, Edit
from fillerdet.cutting.time_map import TimeMap
from fillerdet.formats.documents.cues import Cue, Document
from fillerdet.formats.documents.opening import read_document
from fillerdet.formats.documents.passages import Speech, Token
from fillerdet.language.identification import is_english
from fillerdet.language.vocabulary import VOCABULARY, spelling
from fillerdet.runtime.files import StrPath

# A recogniser's time for a word may be this far from the sound.
REACH_SECONDS = 0.4


class Captions:
    """The caption files of a cut. Each is written beside the output, and named like it."""

    def __init__(self, paths: Sequence[str], outputs: Mapping[str, Path]) -> None:
        self.documents: dict[Path, tuple[Path, Document]] = {}
        for path in map(Path, paths):
            document = read_document(path)
            if not all(cue.time for cue in document.cues):
                raise FillerdetError(f"{path}: has no times to move; captions are subtitles, word times or labels")
            if not outputs:
                continue
            source, output = next(
                ((audio, file) for audio, file in outputs.items() if path.name.startswith(Path(audio).stem + ".")),
                ("", next(iter(outputs.values()))),
            )
            # talk.en.srt becomes clean.en.srt.
            ending = path.name.removeprefix(Path(source).stem) if source else path.suffix
            target = output.with_name(output.stem + ending if source or len(set(outputs.values())) == 1 else path.name)
            if target in self.documents or target in outputs.values():
                raise FillerdetError(f"{path}: it and another file would both be written to {target}")
            self.documents[target] = path, document

    @property
    def targets(self) -> list[Path]:
        return list(self.documents)

    def moved(
        self, times: TimeMap, edits: Sequence[Edit], duration: float, timecode: Callable[[], float]
    ) -> dict[Path, str]:
        """Return each file's new text. `timecode` gives the seconds at which the recording's own clock starts."""
        texts = {}
        for target, (path, document) in self.documents.items():
            origin = origin_of(path, document.cues, duration, timecode)
            shifted = sorted(edit.shifted(origin) for edit in edits)
            move = TimeMap([part.shifted(origin) for part in times.removed])
            cues = [cue._replace(is_speech=cue.is_speech or cue.text.strip().islower()) for cue in document.cues]
            speech = Speech(cues)
            removed = cut_tokens(cues, [token for passage in speech.passages for token in passage], shifted)
            texts[target] = document.rendered(speech.without(removed), move)
        return texts


@dataclass(frozen=True)
class Subtitles:
    """Where `edit` writes the captions of its own words. The user's captions, at the `taken` paths, come first."""

    output: StrPath
    outputs: Mapping[str, Path]
    taken: Sequence[Path]

    def target_of(self, tracks: Sequence[str]) -> Path | None:
        """Return the path for one conversation, named like its first track.

        If all the tracks in an output folder share the file, it is named like the folder.
        """
        files, folder = [self.outputs[track] for track in tracks], Path(self.output)
        fills_folder = len(tracks) == len(self.outputs) and len(set(files)) > 1
        target = folder / f"{folder.resolve().name or 'episode'}.srt" if fills_folder else files[0].with_suffix(".srt")
        return None if target in self.taken else target

    def expected(self, together: bool | None) -> list[Path]:
        """Return the likely paths. If `together` is None, only the sound will tell."""
        groups = [[path] for path in self.outputs] if together is False else [list(self.outputs)]
        return [*filter(None, map(self.target_of, filter(None, groups)))]


def origin_of(path: Path, cues: Sequence[Cue], duration: float, timecode: Callable[[], float]) -> float:
    """Return the time in the captions at which the recording starts: zero, or the timecode that editors count from."""
    starts = [cue.time.start for cue in cues if cue.time]

    def outside(origin: float) -> int:
        return sum(not -REACH_SECONDS <= start - origin <= duration + REACH_SECONDS for start in starts)

    origin = min((0.0, timecode()), key=outside) if outside(0) else 0.0
    # A recogniser may make up a cue after the end.
    if outside(origin) > min(len(starts) - 1, max(1, MOST_WORDS_PAST_THE_END * len(starts))) and starts:
        raise FillerdetError(
            f"{path}: its times run from {format_time(min(starts))} to {format_time(max(starts))}, but the recording "
            f"lasts {format_time(duration)}; if they count from a timecode, give it, as in --timecode 01:00:00:00"
        )
    return origin


def cut_tokens(cues: Sequence[Cue], tokens: Sequence[Token], edits: Sequence[Edit]) -> set[Token]:
    """Return the tokens that were cut. Each edit is matched to the nearest tokens that spell it.

    Kept events are matched too, so that their tokens are not taken by a neighbouring edit.
    """
    english, removed = is_english([token.text for token in tokens]), set()
    for stream in dict.fromkeys(cue.stream for cue in cues):
        own = sorted(
            (token for token in tokens if cues[token.cue].stream == stream),
            key=lambda token: (cues[token.cue].time, token.first),
        )
        times = [cues[token.cue].time or Interval(0, 0) for token in own]
        pairs = []
        for edit, near in zip(edits, overlapping(edits, times, REACH_SECONDS), strict=True):
            if edit.label == OWN_LABEL:
                removed |= {
                    own[index] for index in near if edit.holds(times[index].start) and edit.holds(times[index].end)
                }
            for index in near:
                if length := length_of_match(edit, own[index : index + 40], english):
                    token = own[index]
                    guess = times[index].start + times[index].duration * (token.first + token.stop) / 2 / len(
                        cues[token.cue].text
                    )
                    pairs.append((edit.overlap(times[index]) <= 0, abs(guess - edit.middle), index, length, edit))
        claimed: set[object] = set()
        for _, _, index, length, edit in sorted(pairs):
            if not claimed & {edit, *range(index, index + length)}:
                claimed |= {edit, *range(index, index + length)}
                removed |= set(own[index : index + length]) if edit.action != KEPT else set()
    return removed


def length_of_match(edit: Edit, tokens: Sequence[Token], english: bool) -> int:
    """Return how many of the first tokens spell what the edit cut, or 0 if they do not."""
    if edit.text:
        said = [*map(spelling, edit.text.split())]
        return len(said) if said == [spelling(token.text) for token in tokens[: len(said)]] else 0
    meaning = VOCABULARY.meaning_among_words(tokens[0].text, english)
    return int(group_of(meaning or "") == group_of(edit.label))
