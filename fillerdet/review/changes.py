"""The one way in which both pages save: a change is made only if the stored item is as the page last saw it."""

from collections.abc import Callable, Iterable, MutableMapping, Sequence
from typing import Any

# An item as a page has it, with its `id`.
Item = dict[str, Any]
# Has an item `before` and `after`, either of which may be None. A page undoes it by sending it reversed.
Change = dict[str, Any]


def applied(
    changes: Iterable[Change],
    items: MutableMapping[str, Item],
    decided: Sequence[str],
    checked: Callable[[Item | None, Item], Item],
) -> list[Change]:
    """Apply changes to `items`, and return those that were made. One whose item another tab has changed is skipped.

    decided: the fields that a person can change.
    checked: takes the stored item and the page's new one, and returns what to store, or raises an error.
    """

    def decisions(item: Item | None) -> list[Any] | None:
        return None if item is None else [item.get(field) for field in decided]

    made = []
    for before, after in ((change["before"], change["after"]) for change in changes):
        key = (before or after)["id"]
        if decisions(before) == decisions(stored := items.get(key)):
            if after:
                items[key] = checked(stored, after | {"id": key})
            else:
                del items[key]
            made.append({"before": stored, "after": items.get(key)})
    return made
