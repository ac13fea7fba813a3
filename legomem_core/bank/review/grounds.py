"""What a bank's flags rest on, besides its units: the runs, their outcomes and their tools."""

from collections.abc import Iterator, Mapping

from legomem_core.bank.bank import Bank
from legomem_core.records.base import Record
from legomem_core.records.flag import Flag
from legomem_core.records.progress import Progress
from legomem_core.records.revision import Revision
from legomem_core.records.strings import digest


class Grounds(Record):
    stamps: str = ""
    """Of the runs and the tools' corrections. While these are the same, so is all the rest."""
    tools: str = ""
    known: str = ""
    """A digest of each role's tools."""
    doubted: dict[str, str] = {}
    """For each run that is no success, its outcome and its judge."""
    readings: dict[str, str] = {}

    def renewed(self, bank: Bank, progress: Progress) -> "Grounds":
        """The same object, if the bank's runs and corrections have not changed."""
        store = bank.store
        corrections = [each.to_json() for each in store.documents.tool_corrections.all().values()]
        stamps = digest(f"{store.trajectories.stamps()} {corrections}")
        if stamps == self.stamps:
            return self
        runs, known = store.trajectories.summaries(), bank.trajectories.known_tools()
        every = (*runs.values(), *runs.episodes.values())
        return Grounds(
            stamps=stamps,
            tools=bank.tools.table(progress).fingerprint,
            known=digest(repr(sorted((role, sorted(own)) for role, own in known.items()))),
            doubted={r.id: f"{r.outcome} {r.judge}" for r in every if r.outcome != "success"},
            readings=runs.readings,
        )

    def in_doubt(self) -> "Grounds":
        """For checks of which some have lapsed: whoever reads these checks every unit again."""
        return self.model_copy(update={"stamps": "lapsed", "tools": "lapsed"})

    def reread_since(self, earlier: "Grounds") -> set[str]:
        return _differing(earlier.readings, self.readings)

    def rejudged_since(self, earlier: "Grounds") -> set[str]:
        return _differing(earlier.doubted, self.doubted)

    def outcome_flags(self, head: Revision) -> Iterator[Flag]:
        for source in () if head.kind == "pitfall" else head.sources:
            if doubt := self.doubted.get(source):
                outcome, judge = doubt.split()
                yield Flag(
                    key=f"source-outcome:{source}:{outcome}",
                    kind="source-outcome",
                    severity="high" if outcome == "failure" else "medium",
                    message=f"The outcome of its source {source} is now {outcome}, "
                    f"by the {judge}'s word. Only a success should be remembered.",
                )


def _differing(before: Mapping[str, str], after: Mapping[str, str]) -> set[str]:
    return {key for key, _ in before.items() ^ after.items()}
