"""A model-written log of an agent that works alone: four refunds, and one run unlike them."""

import re

from tests.samples import logged_run, write_log

ODD_TASK = "Restart the build server"


def refund(order, trial=0):
    task = f"Please refund order {order}"
    run = logged_run(
        task,
        ("assistant", "get_order", {"order_id": order}, f'{{"payment_id": "pay_{order[2:]}7"}}'),
        ("assistant", "create_refund", {"payment_id": f"pay_{order[2:]}7"}, "Refunded."),
        answer=f"It is refunded ({trial}).",
    )
    return run | {"task_id": order, "trial": trial}


def import_refunds(bank, folder):
    """Gives the ids of the runs: two trials of one refund, two other refunds, the odd one."""
    runs = [refund("A-1001"), refund("A-1001", 1), refund("A-2002"), refund("A-3003")]
    runs.append(logged_run(ODD_TASK, ("assistant", "restart_host", {"host": "build"}, "Up.")))
    bank.import_logs(write_log(folder / "refunds.jsonl", runs))
    summaries = bank.trajectories.summaries().values()
    return [s.id for s in sorted(summaries, key=lambda s: (s.task, s.trial))]


def refunds_with_memory(body):
    """A scripted server's reply: the right refund, but only when memory names the tool."""
    payment = re.search(r"pay_\d+", body["messages"][-1]["content"])
    if payment and len(body["messages"]) > 2 and "create_refund" in body["messages"][1]["content"]:
        return {"next": {"tool": "create_refund", "arguments": {"payment_id": payment[0]}}}
    return {"next": {"report": "What <b>now</b>?"}}


def approve_skill(bank):
    [skill] = bank.distil().skills
    bank.approve(skill)
    return skill
