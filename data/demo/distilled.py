"""The demo's skills, its pitfall and its rule."""

import tempfile
from collections.abc import Sequence

from legomem_core import Bank
from legomem_core.records.trajectory import JudgedTrajectory
from legomem_core.records.unit import Status, Unit

SKILLS: dict[str, Status] = {
    "chase-action": "approved",
    "publish-minutes": "approved",
    "welcome-letter": "approved",
    "expense-from-email": "pending",
    "book-one-to-one": "pending",
}
"""By the family that it is made from. The other families are left for the user to distil."""
RULE = "Tell only the people whom the subtask names. Never add a recipient of your own."


def distilled(runs: Sequence[JudgedTrajectory], units: Sequence[Unit]) -> list[Unit]:
    """As `legomem distil` makes them from the approved units of those families."""
    family = {run.trajectory.id: run.trajectory.task_id.partition("/")[0] for run in runs}
    with tempfile.TemporaryDirectory() as folder:
        bank = Bank.open(folder)
        bank.store.trajectories.add(runs)
        bank.extract()
        bank.curation.save(units, "import")
        chosen = [u.id for u in units if u.status == "approved" and family[u.sources[0]] in SKILLS]
        bank.reject(*(unit.id for unit in bank.units() if unit.id not in chosen))
        report = bank.distil()
        pitfalls = (bank.lookup.head(i).unit for i in report.pitfalls)
        commonest = max(pitfalls, key=lambda pitfall: len(pitfall.sources))
        rule = bank.lookup.head(bank.add_rule(RULE, tool="send_email")).unit
        skills = [bank.lookup.head(i).unit for i in report.skills]
    return [
        *(s.model_copy(update={"status": SKILLS[family[s.sources[0]]]}) for s in skills),
        *(advice.model_copy(update={"status": "approved"}) for advice in (commonest, rule)),
    ]
