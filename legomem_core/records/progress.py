"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Told how many steps of how many are done. It raises to stop the work; what is done is kept."""


def unwatched(done: int, total: int) -> None:
    """The progress of work that nobody watches."""
