"""Loads what the first page needs while the browser is still loading its own scripts."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

_SLOW_TO_LOAD = ("lancedb", "legomem_core.ui.overview.overview_page")
_loading = threading.Lock()


@asynccontextmanager
async def preloading(_app: object) -> AsyncIterator[None]:
    threading.Thread(target=_load, daemon=True).start()
    yield


def wait_for_preloading() -> None:
    """Two threads that import the same packages can each be handed one that is half loaded."""
    with _loading:
        pass


def _load() -> None:
    with _loading:
        for name in _SLOW_TO_LOAD:
            import_module(name)
