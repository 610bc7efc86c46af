"""Documents with tiers, of which only some hold speech: TextGrids and ELAN files."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fillerdet.core.intervals import Interval
from fillerdet.formats.documents.cues import Cue, Move, is_gone
from fillerdet.formats.escaping import xml_document
from fillerdet.formats.labels.eaf import Timing, origin_in, parse_eaf, value_of
from fillerdet.formats.labels.marks import Mark
from fillerdet.formats.labels.own_tiers import OUR_TIER, speaker_of_tier
from fillerdet.formats.labels.textgrid import INTERVAL_TIER, TextGrid, Tier, marks_of, parse_textgrid, textgrid_text
from fillerdet.formats.labels.tiers import TierKind, tier_kind
from fillerdet.language.common_words import WORDS_OF
from fillerdet.language.vocabulary import EVERYWHERE, Vocabulary, spelling

SPEECH_NAME = re.compile(r"word|wort|transcri|utterance|speech|sentence|(?<![a-z])(ort|text|tx|utt)", re.IGNORECASE)
OTHER_NAME = re.compile(
    r"gest|gaze|gloss|translat|comment|phase|lemma|morph|code|coding|categor|topic|action|"
    r"(?<![a-z])(pos|ft|notes?|head|hands?|face|[lr]h|acts?|type)(?![a-z])",
    re.IGNORECASE,
)
COMMON_WORDS = {word for words in WORDS_OF.values() for word in words} | {*EVERYWHERE}
LEAST_COMMON_SHARE = 0.2


def is_speech_tier(name: str, marks: Sequence[Mark]) -> bool:
    """Tell speech from codes such as gestures, where the same value twice is no repeat. In doubt, it is not speech."""
    kind = tier_kind(name, marks, Vocabulary())
    if kind is TierKind.PHONES or OTHER_NAME.search(name) or OUR_TIER.fullmatch(name):
        return False
    if SPEECH_NAME.search(name):
        return True
    words = [spelling(word) for mark in marks for word in mark.text.split()]
    # Codes come from a short list, and lack the small words of a language.
    is_varied = len({mark.text for mark in marks}) >= min(0.55 * len(marks), 2 * len(marks) ** 0.5)
    is_language = sum(word in COMMON_WORDS for word in words) >= LEAST_COMMON_SHARE * len(words)
    return is_varied and is_language and kind is not TierKind.EVENTS


def speech_tiers(marks: Mapping[str, Sequence[Mark]]) -> set[str]:
    return {name for name, own in marks.items() if is_speech_tier(name, own)}


class TextGridDocument:
    def __init__(self, text: str, path: Path) -> None:
        self.grid = parse_textgrid(text, path)
        spoken = speech_tiers({tier.name: marks_of(tier) for tier in self.grid.tiers})
        self.cues = [
            Cue(
                entry.text,
                Interval(entry.start, entry.end),
                speaker_of_tier(tier.name),
                tier.name,
                tier.name in spoken,
                is_tier=True,
            )
            for tier in self.grid.tiers
            for entry in tier.entries
        ]

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        def moved(interval: Interval) -> Interval:
            return Interval(move(interval.start), move(interval.end))

        remaining, tiers = zip(self.cues, texts, strict=True), []
        for tier in self.grid.tiers:
            entries = [
                replace(
                    entry, start=move(entry.start), end=move(entry.end), text="" if is_gone(cue, text, move) else text
                )
                for entry, (cue, text) in zip(tier.entries, remaining, strict=False)
            ]
            entries = [entry for entry in entries if entry.duration > 0 or tier.kind != INTERVAL_TIER]
            tiers.append(Tier(tier.kind, tier.name, moved(tier.extent), entries))
        return textgrid_text(TextGrid(moved(self.grid.extent), tiers))


class EafDocument:
    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path
        root = parse_eaf(text, path)
        timing, marks, self.ids, cues = Timing(root, path), defaultdict(list), [], []
        for tier in root.iter("TIER"):
            name = tier.get("TIER_ID", "")
            for interval, nodes, said in timing.groups(tier):
                marks[name].append(Mark(interval.start, interval.end, said, ""))
                self.ids += [node.get("ANNOTATION_ID") for node in nodes]
                cues += [Cue(value_of(node), interval, tier.get("PARTICIPANT"), name, is_tier=True) for node in nodes]
        # A tier with a controlled vocabulary holds codes.
        coded = {
            kind.get("LINGUISTIC_TYPE_ID") for kind in root.iterfind("LINGUISTIC_TYPE[@CONTROLLED_VOCABULARY_REF]")
        }
        spoken = speech_tiers(marks) - {
            tier.get("TIER_ID") for tier in root.iter("TIER") if tier.get("LINGUISTIC_TYPE_REF") in coded
        }
        self.cues = [cue._replace(is_speech=cue.stream in spoken) for cue in cues]

    def rendered(self, texts: Sequence[str], move: Move) -> str:
        root = parse_eaf(self.text, self.path)
        timing, origin = Timing(root, self.path), origin_in(root, self.path)
        for slot in root.iter("TIME_SLOT"):
            if (seconds := timing.slots.get(slot.get("TIME_SLOT_ID"))) is not None:
                slot.set("TIME_VALUE", str(round(1000 * (move(seconds) - move(origin)))))
        gone = set()
        for name, cue, text in zip(self.ids, self.cues, texts, strict=True):
            gone |= {name} if is_gone(cue, text, move) else set()
            for value in timing.by_id[name].iter("ANNOTATION_VALUE") if text != cue.text else ():
                value.text = text
        # What others depend on must stay, though it is empty.
        gone -= {node.get("ANNOTATION_REF") for node in timing.by_id.values()}
        linked = {
            tier.get(name) for tier in root.iter("TIER") if tier.get("PARENT_REF") for name in ("PARENT_REF", "TIER_ID")
        }
        for tier in (tier for tier in root.iter("TIER") if tier.get("TIER_ID") not in linked):
            tier[:] = [holder for holder in tier if not any(node.get("ANNOTATION_ID") in gone for node in holder)]
        return xml_document(root, doctype=False)
