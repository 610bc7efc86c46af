"""The times in recognisers' JSON: where they are stored, and how to move them."""

from contextlib import suppress
from typing import Any

from fillerdet.core.errors import FillerdetError
from fillerdet.formats.documents.cues import Move
from fillerdet.formats.escaping import clock_time
from fillerdet.formats.times import TimeReader

# Google's writer leaves out a start of zero.
GOOGLE_KEYS = (("startTime", "endTime"), ("startOffset", "endOffset"), ("start_offset", "end_offset"))
TIME_KEYS = (("start", "end"), ("start_time", "end_time"), *GOOGLE_KEYS, ("ts", "end_ts"), ("from", "to"))
OTHER_TIME_KEYS = ("resultEndTime", "resultEndOffset", "result_end_time", "result_end_offset")


def time_slots(node: Any) -> tuple[Any, Any, Any] | None:
    """Return what holds a node's times, and the two keys."""
    if isinstance(node, list):
        return (node, 0, 1) if len(node) == 3 and isinstance(node[2], str) else None
    if isinstance(node.get("timestamp"), list | tuple):
        return node["timestamp"], 0, 1
    holder = node["offsets"] if isinstance(node.get("offsets"), dict) else node
    return next(
        ((holder, *keys) for keys in TIME_KEYS if keys[0] in holder or (keys in GOOGLE_KEYS and keys[1] in holder)),
        None,
    )


def plain_time(value: Any) -> Any:
    """Return Google's {seconds, nanos} as a number, NaN as None, and any other time as it is."""
    if isinstance(value, dict):
        return round(float(value.get("seconds") or 0) + float(value.get("nanos") or 0) / 1e9, 9)
    return None if value != value else value


def times_of(node: Any) -> tuple[Any, Any]:
    """Return a node's start and end. Each is None where it has none."""
    if not (slots := time_slots(node)):
        return None, None
    holder, start, end = slots
    times = (holder.get(start, 0), holder.get(end)) if isinstance(holder, dict) else (holder[start], holder[end])
    return plain_time(times[0]), plain_time(times[1])


def retime(node: Any, unit: str, move: Move) -> None:
    """Move a node's own times. Each keeps its unit and its type."""
    slots: list[tuple[Any, Any]] = [(node, 0), (node, 1)]
    if isinstance(node, dict):
        slots = [(node, key) for keys in (*TIME_KEYS, OTHER_TIME_KEYS) for key in keys if key in node]
        slots += [(node["timestamp"], at) for at in (0, 1) if isinstance(node.get("timestamp"), list)]
    for holder, key in slots:
        with suppress(FillerdetError, LookupError, TypeError, ValueError):  # Not a time after all, or NaN.
            value = holder[key]
            is_clock = isinstance(value, str) and ":" in value
            seconds = TimeReader([])(str(plain_time(value)), "", "" if is_clock else unit)
            if (moved := move(seconds)) == seconds:
                continue
            number = round(1000 * moved) if unit == "ms" else round(moved, 3)
            if isinstance(value, dict):
                whole, nanos = divmod(round(1000 * moved) * 10**6, 10**9)
                holder[key] = {"seconds": type(value.get("seconds", 0))(whole), "nanos": nanos}
            elif isinstance(value, str):
                holder[key] = clock_time(moved, ",") if is_clock else f"{number}{'s' * value.endswith('s')}"
            else:
                holder[key] = number
