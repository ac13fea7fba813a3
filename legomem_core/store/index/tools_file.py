"""A large bank's table of tools, which a new process would otherwise count from every run."""

from pydantic import ValidationError

from legomem_core.records.stored.caches import CountedTools
from legomem_core.store.index.index_table import INDEX, mark_format
from legomem_core.store.lance_table import writing
from legomem_core.store.place import Place

_FILE = f"{INDEX}/tools.json"


class ToolsFile:
    def __init__(self, place: Place) -> None:
        self._place = place

    def read(self) -> CountedTools | None:
        try:
            return CountedTools.model_validate_json(self._place.read(_FILE) or b"")
        except ValidationError:  # it is missing or damaged, and the tools are counted again
            return None

    def write(self, tools: CountedTools) -> None:
        with writing(self._place, derived=True):
            mark_format(self._place)
            self._place.write(_FILE, tools.to_json().encode())
