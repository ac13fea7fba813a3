"""Ticks that stay on their items when a table's rows come, go or move.

Streamlit keeps ticks as row numbers. Here they are kept by id, and set anew when the rows change.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from legomem_core.records.strings import digest
from legomem_core.ui.session import remembered


@dataclass
class Ticks:
    name: str
    _chosen: dict[str, bool] = field(default_factory=dict)
    _versions: Mapping[str, str] = field(default_factory=dict)
    _resets: int = 0

    @property
    def ticked(self) -> list[str]:
        return [i for i, chosen in self._chosen.items() if chosen]

    def clear(self) -> None:
        self._chosen, self._resets = {}, self._resets + 1

    def untick_changed(self, versions: Mapping[str, str]) -> int:
        """A tick was for the item as it was then. Gives how many have lost theirs."""
        ticked = [i for i in self.ticked if i in self._versions]
        changed = [i for i in ticked if versions.get(i) != self._versions[i]]
        self._chosen |= dict.fromkeys(changed, False)
        self._versions, self._resets = versions, self._resets + bool(changed)
        return len(changed)

    def table(
        self, data: Any, ids: Sequence[str], at_first: Container[str] = (), **options: Any
    ) -> list[int]:
        """Draws `data`, whose rows have these ids, and gives the rows that are ticked.

        An item that is no longer listed loses its tick, and one that was unticked stays so.
        """
        listed = {i: self._chosen.get(i, i in at_first) for i in ids}
        self._chosen = {i: False for i, chosen in self._chosen.items() if not chosen} | listed
        rows, resets = [row for row, i in enumerate(ids) if listed[i]], self._resets
        key = f"{self.name}-{resets}-{digest(' '.join(ids))}"

        def keep() -> None:
            ticked = set(st.session_state[key].selection.rows)
            if self._resets == resets:
                self._chosen |= {i: row in ticked for row, i in enumerate(ids)}

        options.setdefault("selection_mode", "multi-row")
        event = st.dataframe(
            data,
            key=key,
            on_select=keep,
            selection_default={"selection": {"rows": rows}},
            **options,
        )
        return list(event.selection.rows)


def ticks(name: str) -> Ticks:
    """Those of this tab's table of that name."""
    return remembered(f"ticks-{name}", lambda: Ticks(name))
