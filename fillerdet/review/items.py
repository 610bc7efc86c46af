"""The items of the review page's list, and the changes to them that a person's action stands for."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace

from fillerdet.conversation.conversation import Conversation
from fillerdet.core.events import ACCEPTED, REJECTED, REVIEW_FIELDS, Event, are_duplicates
from fillerdet.core.intervals import Interval, bounds, gaps, overlapping
from fillerdet.core.labels import DELETION, group_of
from fillerdet.cutting.plan.edits import KEPT, MUTED, REMOVED, EditPlan, Reason
from fillerdet.formats.stored.result import without_none
from fillerdet.formats.stored.review import stored_item
from fillerdet.review.changes import Change, Item

# What a person can change of an item.
DECIDED = ("start", "end", "label", "status", "start_is_final", "end_is_final", "is_forced")


def new_id() -> str:
    return os.urandom(6).hex()


def as_item(event: Event, track: int) -> Item:
    """Return an event as the page has it. Its id there starts with the index of the track whose review holds it."""
    return without_none(event, REVIEW_FIELDS) | {"id": f"{track}:{event.id}"}


def as_event(item: Item, duration: float) -> Event:
    return stored_item(item | {"id": item["id"].partition(":")[2]}, duration)


def track_of(item: Item) -> int:
    return int(item["id"].partition(":")[0])


def page_id(event: Event) -> str:
    return f"{event.origin.found_on}:{event.id}"


def listed(conversation: Conversation, plan: EditPlan) -> list[Item]:
    """Return the page's list. Each item has the times that labels get, and the `outcome` that the plan gives it."""
    items, cleared = [], plan.cleared
    for event, near in zip(conversation.events, overlapping(conversation.events, cleared), strict=True):
        if verdict := plan.verdicts.get(event):
            outcome = without_none(verdict.edit, ("start", "end", "action", "reason"))
            outcome["canForce"] = verdict.edit.cause is Reason.OTHER_SPEAKER
        else:
            is_covered = not gaps((cleared[index] for index in near), event)
            action = (REMOVED if plan.options.remove else MUTED) if is_covered else KEPT
            reason = "inside an event that you accepted" if is_covered else ""
            outcome = {"start": event.start, "end": event.end, "action": action, "reason": reason}
        items.append(as_item(event, event.origin.found_on) | {"outcome": outcome})
    return items


def checked_item(stored: Item | None, after: Item, duration: float) -> Item:
    """Validate an item from the page, and note where it was found if it has moved."""
    event = as_event(after | {"end": min(after["end"], duration)}, duration)
    if stored:
        found = bounds(as_event(stored, duration).as_found)
        event = replace(event, moved_from=None if found == bounds(event) else found)
    return as_item(event, track_of(after))


def meant_by(change: Change, conversation: Conversation, stored: Mapping[str, Item]) -> Iterator[Change]:
    """Yield the changes to the `stored` items that one change from the page stands for."""
    before, after = change["before"], change["after"]
    if not (before or after.get("id")):
        yield addition(after, conversation, stored)
        return
    yield change
    if before and after and after["status"] == REJECTED:
        # Tracks that were reviewed one by one may each have accepted this sound, which is listed only once.
        shown = {page_id(event): event for event in conversation.events}
        for key, item in stored.items():
            if item["status"] == ACCEPTED and key not in shown and before["id"] in shown:
                twin = Interval(*item.get("moved_from") or (item["start"], item["end"]))
                if are_duplicates(twin, shown[before["id"]].as_found):
                    yield {"before": item, "after": item | {"status": REJECTED}}


def addition(added: Item, conversation: Conversation, stored: Mapping[str, Item]) -> Change:
    """Return the change that adds an event. Drawn over one of its kind, it accepts that one and widens it."""
    span, track = Interval(added["start"], added["end"]), 0
    if conversation.microphones and conversation.groups:
        loudest = int(conversation.microphones.own_shares(span).argmax())
        track = conversation.track_of[conversation.groups[loudest][0]]
    for event in conversation.events if added["label"] != DELETION else ():
        if group_of(event.label) == group_of(added["label"]) and are_duplicates(event, span):
            before = stored[page_id(event)]
            start = {"start": span.start, "start_is_final": True} if span.start < event.start else {}
            end = {"end": span.end, "end_is_final": True} if span.end > event.end else {}
            return {"before": before, "after": before | {"status": ACCEPTED} | start | end}
    return {"before": None, "after": added | {"id": f"{track}:{new_id()}"}}
