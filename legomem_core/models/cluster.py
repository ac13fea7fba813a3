"""Work that asks a model, done on a Ray cluster. Each worker has its own settings and keys.

A run whose worker dies is begun again. Workers share no cache of replies, and a stop waits for the
runs that have begun.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from legomem_core.records.errors import LegomemError, ModelError
from legomem_core.records.strings import one_line
from legomem_core.text.shell_commands import install_command

Result = TypeVar("Result")
_TRIES_AFTER_A_DEATH = 3


class Cluster:
    """One that is running. We start none: a new one asks cloud metadata servers where it is."""

    def __init__(self, address: str) -> None:
        try:
            import ray
        except ImportError:
            raise LegomemError(f"Ray is an extra. Run: {install_command('ray')}") from None
        if address in ("", "local"):
            raise LegomemError("Start a cluster with `ray start --head`, and name its address.")
        try:
            ray.init(address, ignore_reinit_error=True, logging_level=logging.ERROR)
        except (OSError, ValueError) as error:
            raise LegomemError(f"No Ray cluster answers: {one_line(str(error), 200)}") from None
        self.workers = max(1, int(ray.cluster_resources().get("CPU", 1)))

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Waits for the result. Work whose worker dies is begun again on another."""
        import ray

        remote = ray.remote(max_retries=_TRIES_AFTER_A_DEATH)(_caught)
        try:
            result: Result | LegomemError = ray.get(remote.remote(function, arguments))
        except ray.exceptions.RayError as error:
            raise ModelError(f"The cluster failed: {one_line(str(error)[-300:], 300)}") from None
        if isinstance(result, LegomemError):
            raise result
        return result


def _caught(function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result | LegomemError:
    """Ray would put a traceback into the message."""
    try:
        return function(*arguments)
    except LegomemError as error:
        return error
