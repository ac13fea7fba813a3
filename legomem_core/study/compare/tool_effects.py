"""Which calls of a comparison's runs change something."""

from legomem_core.bank.bank import Bank
from legomem_core.office import environment as office
from legomem_core.records.runs.comparisons import Setup
from legomem_core.records.runs.suite import OFFICE
from legomem_core.records.unit import Effect
from legomem_core.study.compare.differences import Effects
from legomem_core.study.suites import OFFICEBENCH, WORKBENCH
from legomem_core.workbench import environment as workbench

_DECLARED = {OFFICE: office.ROLES, OFFICEBENCH: office.ROLES, WORKBENCH: workbench.ROLES}


def effects_in(bank: Bank, setup: Setup) -> Effects:
    """As the environment declares, or else as the bank's table of tools has it.

    A user's own suite is not asked, since looking at a stored run must import no module.
    """
    tools = (tool for role in _DECLARED.get(setup.suite, ()) for tool in role.tools)
    declared: dict[str, Effect] = {t.name: "changes" if t.changes_state else "reads" for t in tools}
    return lambda action: declared.get(action) or bank.tools.table().effect(action)
