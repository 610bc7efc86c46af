"""What a cut did, as data and as text."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fillerdet.core.clock import format_time
from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import total_duration
from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, NONVERBAL, SPOKEN_LABELS, group_of
from fillerdet.cutting.plan.edits import KEPT, MUTED, OWN_LABEL, PAUSE_LABEL, Edit, Reason
from fillerdet.cutting.time_map import TimeMap
from fillerdet.formats.escaping import aligned, counted, one_line, records_as_csv
from fillerdet.runtime.stored import StoredFormat

EDIT_COLUMNS = ("file", "start", "end", "label", "action", "reason", "confidence", "speaker")
NOUNS = {FILLER_GROUP: "filler", FRAGMENT: "cut-off word", NONVERBAL: "sound"}
EDITS_FORMAT = StoredFormat("edits", 1)


@dataclass
class CutResult:
    """What `cut` did. Times are seconds in the source.

    edits: what was removed or muted.
    kept: the events that stayed, each with its reason.
    time_maps: for each recording, the map from its times to those of the cut.
    notes: what could not be carried over to the output.
    seconds: the length before the cut.
    """

    mode: str = "remove"
    edits: list[Edit] = field(default_factory=list)
    kept: list[Edit] = field(default_factory=list)
    time_maps: dict[str, TimeMap] = field(default_factory=dict)
    outputs: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def distinct_maps(self) -> list[TimeMap]:
        """The time map of each conversation. Its tracks share one."""
        return list(dict.fromkeys(self.time_maps.values()))

    @property
    def time_map(self) -> TimeMap:
        """The time map, if a single recording or conversation was cut."""
        if len(self.distinct_maps) != 1:
            raise FillerdetError("these recordings were cut one by one, so each has its own in time_maps")
        return self.distinct_maps[0]

    @property
    def seconds_removed(self) -> float:
        return sum(times.seconds_removed for times in self.distinct_maps)

    def add(self, edits: Sequence[Edit], recordings: Iterable[str], times: TimeMap) -> None:
        self.edits += [edit for edit in edits if edit.action != KEPT]
        self.kept += [edit for edit in edits if edit.action == KEPT]
        self.time_maps |= dict.fromkeys(recordings, times)

    def to_records(self) -> list[dict[str, Any]]:
        """Return a row for each edit and each kept event, for `pandas.DataFrame`."""
        order = {file: number for number, file in enumerate(self.time_maps)}
        listed = sorted(self.edits + self.kept, key=lambda edit: (order[edit.file], edit))
        return [
            {name: getattr(edit, name) for name in EDIT_COLUMNS}
            | {"start": round(edit.start, 3), "end": round(edit.end, 3)}
            for edit in listed
        ]

    def listing(self, format: str) -> str:
        records = self.to_records()
        if format == "json":
            removed = {
                file: [[round(time, 6) for time in part] for part in times.removed]
                for file, times in self.time_maps.items()
            }
            totals = {"seconds_removed": round(self.seconds_removed, 3), "edits": records, "removed": removed}
            return json.dumps(EDITS_FORMAT.header | totals, indent=2) + "\n"
        if format == "csv":
            return records_as_csv(EDIT_COLUMNS, records)
        rows = [
            [
                Path(row["file"]).name,
                format_time(row["start"]),
                format_time(row["end"]),
                row["label"],
                row["action"],
                row["speaker"] or "",
                row["reason"],
            ]
            for row in records
        ]
        table = aligned([["file", "start", "end", "label", "action", "speaker", "reason"], *rows], left=(0, 3, 4, 5, 6))
        return f"{table}\n{self.outcome()}{'' if self.outputs else ' Nothing was written.'}\n"

    def summary(self) -> list[str]:
        lines = list(self.notes)
        for file in dict.fromkeys(edit.file for edit in self.kept):
            lines += [f"Kept in {file}:"]
            lines += [
                f"  {format_time(edit.start)}  {edit.label}  {edit.reason}" for edit in self.kept if edit.file == file
            ]
        return [*map(one_line, lines), self.outcome()]

    def overview(self) -> list[str]:
        """Say what went and what stayed, in totals. An hour has too many edits to list."""

        def tally(edits: Iterable[Edit]) -> list[str]:
            counts = Counter(NOUNS.get(group_of(edit.label), edit.label) for edit in edits)
            return [counted(count, noun) for noun, count in counts.most_common()]

        is_muting = self.mode == "mute"
        went = tally(edit for edit in self.edits if edit.label != PAUSE_LABEL and (is_muting or edit.action != MUTED))
        if paused := total_duration(edit for edit in self.edits if edit.label == PAUSE_LABEL):
            went.append(f"{paused:.1f} s of long pauses")
        what = ", ".join(went) or "nothing"
        lengths = f"{format_time(self.seconds)} is now {format_time(self.seconds - self.seconds_removed)}."
        lines = [*self.notes, f"Muted {what}." if is_muting else f"Cut {what}. {lengths}"]
        for verb, edits in (("Only muted", [] if is_muting else self.edits), ("Kept", self.kept)):
            for cause in filter(None, dict.fromkeys(edit.cause for edit in edits)):
                why = "low confidence" if cause is Reason.LOW_CONFIDENCE else cause
                lines += [f"{verb} {', '.join(tally(edit for edit in edits if edit.cause is cause))}: {why}."]
        return [*map(one_line, [*lines, f"Wrote {', '.join(map(str, self.outputs))}"])]

    def outcome(self) -> str:
        events = [edit for edit in self.edits if edit.label not in (PAUSE_LABEL, OWN_LABEL)]
        are_fillers = all(group_of(edit.label) == FILLER_GROUP for edit in events)
        what = counted(
            len(events),
            "filler" if are_fillers else "event" if any(edit.label in SPOKEN_LABELS for edit in events) else "sound",
        )
        others = Counter(edit.label for edit in self.edits if edit.label in (PAUSE_LABEL, OWN_LABEL))
        what += "".join(f" and {counted(count, label)}" for label, count in others.items())
        if self.mode == "mute":
            text = f"Muted {what}, {total_duration(self.edits):.1f} s"
        else:
            text = f"Cut {what}, {self.seconds_removed:.1f} s shorter"
            reasons = Counter(edit.reason for edit in events if edit.action == MUTED)
            text += "".join(f"; {count} only muted, as {reason}" for reason, count in reasons.items())
        return text + (f"; kept {len(self.kept)}." if self.kept else ".")
