"""What makes the command start and end sooner. The library leaves its user's process alone."""

import atexit
import gc
import sys
from functools import cache
from importlib.util import find_spec, module_from_spec

_REST_CLIENT = "lance_namespace_urllib3_client"
"""LanceDB imports its models. The rest of it, which no bank uses, is a third of LanceDB's start."""


@cache
def start_quickly() -> None:
    gc.set_threshold(50_000, 20, 10)  # at Python's 700, it runs often while LanceDB loads
    atexit.register(gc.freeze)  # or Python looks through every object several times as it ends
    _defer_package(_REST_CLIENT)


def _defer_package(name: str) -> None:
    """Its `__init__` runs when a name of its own is asked for. With `importlib`'s `LazyLoader`,
    importing one of its modules would run it."""
    if name in sys.modules or not (spec := find_spec(name)) or not (loader := spec.loader):
        return
    package = sys.modules[name] = module_from_spec(spec)

    def load(attribute: str) -> object:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = load
