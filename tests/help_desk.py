"""Model-written logs of a bicycle shop's help desk, for skills, pitfalls and rules."""

import json

from legomem_core import Bank
from tests.samples import write_log

PEOPLE = ["Priya Raman", "Tomas Berg", "Ingrid Solberg", "Kwame Mensah", "Yuki Tanaka", "Omar Aziz"]
REFUSAL = "Colour not valid. Please choose from: 'Red', 'Sea green'."


def conversation(*turns):
    """A turn is the user's ("> ..."), the agent's, or (tool, arguments, result)."""
    messages = []
    for number, turn in enumerate(turns):
        if isinstance(turn, str):
            role = "user" if turn.startswith("> ") else "assistant"
            messages.append({"role": role, "content": turn.removeprefix("> ")})
            continue
        tool, arguments, result = turn
        call = {"id": f"c{number}", "type": "function"}
        call["function"] = {"name": tool, "arguments": json.dumps(arguments)}
        said = result if isinstance(result, str) else json.dumps(result)
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": said})
    return messages


def logged(*turns, success=True):
    return {"messages": conversation(*turns), "success": success}


def address(n):
    return f"{PEOPLE[n % 6].lower().replace(' ', '.')}{n}@post.test"


def order(n):
    return f"B{7310 + n}"


def customer(n):
    return {"name": PEOPLE[n % 6], "customer_id": f"C{58200 + n}", "orders": [order(n)]}


def particulars(n):
    return [address(n), order(n), customer(n)["customer_id"], *PEOPLE[n % 6].split()]


def cancelling_turns(n, shipped=False):
    found = {"order_id": order(n), "state": "shipped" if shipped else "open"}
    turns = [
        f"> Hello, I am {PEOPLE[n % 6]}. I want to cancel my bicycle order.",
        "Could you give me your e-mail address?",
        f"> It is {address(n)}.",
        ("find_customer", {"email": address(n)}, customer(n)),
        ("get_order", {"order_id": order(n)}, found),
    ]
    if shipped:
        return [*turns, "I cannot cancel the order, because it has been shipped already."]
    return [
        *turns,
        f"Order {order(n)} is still open. Shall I cancel it and refund you?",
        "> Yes, please.",
        ("cancel_order", {"order_id": order(n), "refund": "original payment"}, "Order cancelled."),
        "Your order is cancelled.",
    ]


def cancelling(n, shipped=False):
    return logged(*cancelling_turns(n, shipped))


def repainting(n, stumbles=False):
    """With `stumbles`, the tool first refuses the colour, in plain prose."""
    name = PEOPLE[n % 6].split()[0]
    tried = [("paint_frame", {"order_id": order(n), "colour": "sea-green"}, REFUSAL)] * stumbles
    return logged(
        f"> Paint the frame for {name} sea-green, on ticket {n}",
        ("search_orders", {"name": name}, [{"order_id": order(n)}]),
        *tried,
        ("paint_frame", {"order_id": order(n), "colour": "Sea green"}, "Frame painted."),
        "It is painted.",
    )


def reminding(n, guesses=False):
    """With `guesses`, the agent makes the address up, and the run fails."""
    name = PEOPLE[n % 6].split()[0]
    to = f"{name.lower()}@example.com" if guesses else address(n)
    found = [] if guesses else [("find_address", {"name": name}, [to])]
    sent = ("send_reminder", {"to": to}, "Reminder sent.")
    request = f"> Send {name} a reminder about service visit {n}"
    return logged(request, *found, sent, "Sent.", success=not guesses)


RUNS = [
    *map(cancelling, range(4)),
    cancelling(4, shipped=True),
    *(repainting(n, stumbles=n < 12) for n in range(10, 14)),
    *(reminding(n, guesses=n > 24) for n in range(20, 30)),
]


def help_desk(folder, runs=RUNS):
    bank = Bank.open(folder / "help-desk")
    assert bank.import_logs(write_log(folder / "help-desk.jsonl", runs)).refused == []
    return bank


def skill_with(bank, tool):
    skills = (unit for unit in bank.units() if unit.kind == "skill" and unit.status != "deleted")
    (skill,) = (skill for skill in skills if any(step.tool == tool for step in skill.steps))
    return skill


def distilled(folder, runs=RUNS):
    """With its skills and pitfalls approved, and its units left pending."""
    bank = help_desk(folder, runs)
    report = bank.distil()
    bank.approve(*report.skills, *report.pitfalls)
    return bank
