"""Small units and logs for tests. All are model-written."""

import json
from contextlib import contextmanager

from legomem_core.records.recall import Given
from legomem_core.records.runs.run import Run
from legomem_core.records.unit import Step, Subtask, Unit


def unit(unit_id, task=None, status="pending", **fields):
    step = Step(tool="book_room", arguments={"room": "Oak"}, observation="Booked.")
    subtask = Subtask(id=f"{unit_id}.1", agent="calendar", description="book room", steps=[step])
    defaults = {"plan": ["calendar: book room"], "subtasks": [subtask]}
    return Unit(id=unit_id, task=task or f"Task of {unit_id}", status=status, **defaults | fields)


def logged_run(task, *calls, success=True, answer="Done."):
    """A line of a plain log. Each call is (role, tool, arguments, result)."""
    messages = [{"role": "user", "content": task}]
    for number, (role, tool, arguments, result) in enumerate(calls):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"id": f"c{number}", "type": "function", "function": function}
        messages.append({"role": "assistant", "name": role, "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{number}", "content": result})
    messages.append({"role": "assistant", "content": answer})
    return {"task": task, "messages": messages, "success": success}


RUNS = [
    logged_run(
        "Book a room for the design review and tell the team",
        ("calendar", "book_room", {"room": "Oak", "hour": 15}, "Booked Oak at 15."),
        ("email", "send_email", {"to": "team", "body": "We meet in Oak"}, "Sent."),
    ),
    logged_run(
        "Archive the invoices of last quarter",
        ("files", "list_folder", {"folder": "invoices"}, "q3.pdf"),
        ("files", "move_file", {"name": "q3.pdf", "to": "archive"}, "Moved."),
    ),
    logged_run("Order more printer paper", ("shop", "create_order", {"item": "paper"}, "Ordered.")),
    logged_run("What is the weather in the mountains?", ("web", "get_forecast", {}, "Snow.")),
    logged_run("Restart the build server", ("ops", "restart_host", {"host": "build"}, "Up.")),
]


def invitation(name, *, look_up=True):
    """Runs that do the same. Without the look-up, the request gives the address."""
    address = f"{name.lower()}@mail.example"
    found = ("assistant", "find_address", {"name": name}, json.dumps({"address": address}))
    sent = ("assistant", "send_invitation", {"to": address, "room": "oak"}, "Invitation sent.")
    whom, calls = (name, [found, sent]) if look_up else (address, [sent])
    return logged_run(f"Invite {whom} to the review", *calls)


INVITATIONS = [*map(invitation, ["Ana", "Boris", "Chen", "Dara"]), invitation("Eli", look_up=False)]


def write_log(path, runs=RUNS):
    path.write_text("".join(json.dumps(run) + "\n" for run in runs), encoding="utf-8")
    return path


def filled(bank, folder, runs=RUNS):
    """Import and extract `runs`. Gives their units, in the order of the runs."""
    bank.import_logs(write_log(folder / "runs.jsonl", runs))
    bank.extract()
    by_task = {found.task: found for found in bank.units()}
    return [by_task.get(run["task"]) for run in runs]


def stocked(bank, *units):
    """Store `units` as approved."""
    bank.curation.save([unit.model_copy(update={"status": "approved"}) for unit in units], "write")


def run_given(run_id, unit_id, text="A past task"):
    given = Given(role="a", unit=unit_id, revision="", content_digest="", text=text, score=1)
    return Run(id=run_id, task="Meet", model="m", agent_model="m", recalls={0: [given]})


@contextmanager
def refusing(folder):
    """A folder in place of the lock's file stops root too, as a read-only disk would."""
    lock = folder / "write.lock"
    lock.unlink(missing_ok=True)
    lock.mkdir()
    yield
    lock.rmdir()
