"""What this tab's map shows. Each field is a parameter of its address."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from legomem_core.records.strings import digest
from legomem_core.ui.address import addressed
from legomem_core.ui.guards.ticks import ticks
from legomem_core.ui.session import remembered
from legomem_core.ui.widgets import bind_field

BY_WORDING, BY_ACTION = "wording", "what is done"
SELECTED, RETRIEVED = "selected", "retrieved"
_MOST_IN_ADDRESS = 100
_KEPT_HERE = "in-tab:"


@dataclass
class MapView:
    level: str = "task"
    group: str = BY_WORDING
    colour: str = "cluster"
    status: str = ""
    role: str = ""
    task: str = ""
    variant: str = "vanilla"
    panel: str = ""
    """Without one, what the task retrieves, or else the clusters."""
    alike: str = "0.95"
    duplicates: str = ""
    """A point in the group of near-duplicates on show."""
    selected: str = ""
    """Ids with commas between them, or the name of a longer list that only this tab has."""

    def choice(self, field: str, options: Collection[str]) -> dict[str, Any]:
        """A widget's arguments. A link's value that is not on offer gives way to the default."""
        if getattr(self, field) not in options:
            setattr(self, field, getattr(MapView, field))
        return {"options": list(options), **bind_field(self, field)}

    def place(self, task: str) -> None:
        self.task, self.panel = task.strip(), ""

    def select(self, ids: Iterable[str]) -> None:
        """For a callback. Shows these in the panel."""
        chosen = list(dict.fromkeys(ids))
        self.selected = ",".join(chosen)
        if len(chosen) > _MOST_IN_ADDRESS:
            self.selected = _KEPT_HERE + digest(self.selected)
            _long_selections()[self.selected] = chosen
        ticks(f"map-{self.level}-selected").clear()
        if chosen:
            self.panel = SELECTED

    def selection(self) -> list[str] | None:
        """None if another tab made it, and it was too long for the address."""
        if self.selected.startswith(_KEPT_HERE):
            return _long_selections().get(self.selected)
        return list(dict.fromkeys(self.selected.split(",")))


def current_view() -> MapView:
    return addressed(MapView, steps=("level", "group", "task", "panel"))


def _long_selections() -> dict[str, list[str]]:
    return remembered("map-selections", dict)
