"""A task, saved with the units that it should find."""

from legomem_core.records.base import Record
from legomem_core.records.recall import DraftStep, RetrievalOptions, StepsBy, Variant


class SavedQuery(Record):
    id: str
    task: str
    expected: list[str]
    """Ids of units and subtasks. Purge finds the query by them."""
    delegations: dict[str, str] = {}
    draft: list[DraftStep] = []
    by: dict[Variant, dict[str, StepsBy]] = {}
    """Who wrote each role's steps."""
    quotes: list[str] = []
    """Units whose words the task or the draft may repeat, so that purge finds it by them too."""

    def asked_with(self, options: RetrievalOptions) -> RetrievalOptions:
        return options.model_copy(update={"delegations": self.delegations, "draft": self.draft})
