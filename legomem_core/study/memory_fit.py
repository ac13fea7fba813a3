"""Whether a bank's memory can be of use in an environment."""

from contextlib import closing

from legomem_core.bank.bank import Bank
from legomem_core.records.revision import Revision
from legomem_core.records.runs.comparisons import Setup
from legomem_core.records.runs.run import LONE, TEAM
from legomem_core.records.runs.suite import OFFICE
from legomem_core.records.strings import counted, one_line
from legomem_core.study.compare.comparison import trial_of

_SAMPLE = 500
_NAMED = 3


def misfit(bank: Bank, setup: Setup) -> str:
    """A warning, or nothing. A large bank is judged by an even sample."""
    approved = bank.snapshots.revisions(setup.snapshot)
    if not approved:
        return "No unit is approved, so the side with memory gets none. Approve some in Review."
    if setup.agent not in (TEAM, LONE):
        return ""
    sample = approved[:: -(-len(approved) // _SAMPLE)]
    with closing(trial_of(setup).task.open()) as environment:
        known = {(role.name, tool.name) for role in environment.roles for tool in role.tools}
    whose = "the office's" if setup.suite == OFFICE else "this environment's"
    foreign = [tools for revision in sample if (tools := _lacking(revision, known, setup.agent))]
    if not foreign:
        return ""
    names = sorted({one_line(f"{role}: {tool}", 50) for tools in foreign for role, tool in tools})
    examples = ", ".join(names[:_NAMED]) + (", …" if len(names) > _NAMED else "")
    looked_at = counted(len(sample), "approved unit" if sample == approved else "sampled unit")
    return (
        f"This bank's tools are not all {whose}: {len(foreign):,} of {looked_at} call tools "
        f"that its agents lack ({examples}). Such memory cannot help here, and may mislead."
    )


def _lacking(revision: Revision, known: set[tuple[str, str]], agent: str) -> set[tuple[str, str]]:
    """A lone agent has the tools of every role."""
    subtasks = revision.unit.kept_subtasks
    used = {(s.agent, step.tool) for s in subtasks for step in s.steps if step.kind == "call"}
    shared = {tool for _, tool in known} if agent == LONE else set()
    return {(role, tool) for role, tool in used - known if tool not in shared}
