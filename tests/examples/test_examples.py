"""The files in examples/, run as they are against a scripted server."""

import json
import re
import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

from legomem_core import Bank
from legomem_core.cli.main import main
from legomem_core.study.attribution.evidence import evidence
from legomem_core.team import script
from tests.chat_server import ChatServer, Raw
from tests.samples import stocked, unit

ROOT = Path(__file__).parents[2]


@pytest.fixture
def bank(tmp_path, monkeypatch):
    monkeypatch.setenv("LEGOMEM_BANK", str(tmp_path / "bank"))
    return Bank.open()


@pytest.fixture
def example(monkeypatch):
    def run(name, word, *turns):
        """A turn is a text, or a tool's name and arguments. Gives the messages of each request."""
        with ChatServer([completion(n, turn) for n, turn in enumerate(turns)]) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setenv("OPENAI_API_KEY", "none")
            monkeypatch.setenv("LANGSMITH_TRACING", "false")
            monkeypatch.setattr("sys.argv", [name, word])
            runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        assert len(server.requests) == len(turns)
        return [request.body["messages"] for request in server.requests]

    return run


def completion(number, turn):
    message = {"role": "assistant", "content": turn}
    if not isinstance(turn, str):
        function = {"name": turn[0], "arguments": json.dumps(turn[1])}
        call = {"id": f"call-{number}", "type": "function", "function": function}
        message |= {"content": None, "tool_calls": [call]}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return Raw({"id": f"reply-{number}", "model": "scripted", "choices": [choice]})


def refunding(order, payment, amount):
    calls = ("get_order", {"order": order}), ("refund", {"payment": payment, "amount": amount})
    return "openai_loop.py", order, *calls, "It is refunded."


def test_the_openai_loop_learns_from_its_run_and_not_from_its_memory(bank, example):
    example(*refunding("A-17", "P-301", 40))
    [first] = bank.units("pending")
    assert [step.tool for s in first.subtasks for step in s.steps if step.tool] == [
        "get_order",
        "refund",
    ]
    assert "P-301" not in str(example(*refunding("B-52", "P-418", 1))[0])
    assert bank.stats()["trajectories"] == {"success": 1, "failure": 1, "unknown": 0}

    bank.approve(first.id)
    opening, later, _ = (sent[0]["content"] for sent in example(*refunding("B-52", "P-418", 15)))
    assert "refund with payment from step 1's result" in opening
    assert "P-301" not in opening and "(called already): get_order" in later
    assert [(use.passed, use.recorded) for use in evidence(bank)[first.id].uses] == [(True, True)]
    [second] = bank.units("pending")
    assert second.task == "Refund order B-52 in full"
    assert not re.search("A-17|P-301|Past task", second.to_json())
    events = bank.store.trajectories.get(second.sources[0]).events
    assert {event.kind for event in events if "Past task" in event.text} == {"memory"}


def test_the_openai_loop_refuses_a_payment_that_no_result_gave(bank, example):
    *_, sent = example(
        "openai_loop.py", "A-17", ("refund", {"payment": "P-301", "amount": 40}), "No."
    )
    assert "“P-301”, which neither the user nor a result gave" in sent[-1]["content"]
    assert bank.stats()["trajectories"]["failure"] == 1


def forgetful(body):
    """Pays the whole sum in training, and otherwise only when memory shows the refund."""
    system, task, *rest = body["messages"]
    order = re.search(r"[A-C]-\d+", task["content"])[0]
    if len(rest) == 2 and (order == "A-17" or "Call refund" in system["content"]):
        found = json.loads(rest[1]["content"])
        return completion(1, ("refund", {"payment": found["payment"], "amount": found["total"]}))
    return completion(len(rest), "That is all." if rest else ("get_order", {"order": order}))


def test_the_openai_loop_is_studied_as_it_is(bank, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    out = tmp_path / "results"
    with ChatServer(forgetful) as server:
        env = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none"}
        words = "study", "examples/refunds.toml", "--out", str(out), "--workers", "1"
        assert CliRunner().invoke(main, words, env=env, catch_exceptions=False).exit_code == 0
    runs = map(json.loads, (out / "runs.jsonl").read_text().splitlines())
    assert sorted((run["task"], run["arm"], run["outcome"], len(run["given"])) for run in runs) == [
        (order, *arm)
        for order in ("B-52", "C-09")
        for arm in (("default", "success", 1), ("none", "failure", 0))
    ]


def telling(customer, day):
    return (
        "langgraph_team.py",
        customer,
        ("transfer_to_shipping", {"task": f"Find out when the parcel of {customer} arrives"}),
        ("track_parcel", {"customer": customer}),
        f"On {day}.",
        ("transfer_to_support", {"task": f"Write the day of arrival to {customer}"}),
        ("send_message", {"to": customer, "text": f"It arrives on {day}."}),
        "I wrote it.",
        f"{customer} knows.",
    )


def test_each_role_of_the_langgraph_team_gets_its_own_memory(bank, example):
    example(*telling("Ana", "Thursday"))
    [first] = bank.units("pending")
    assert [(s.agent, s.description, [step.tool for step in s.steps]) for s in first.subtasks] == [
        ("shipping", "Find out when the parcel of Ana arrives", ["track_parcel"]),
        ("support", "Write the day of arrival to Ana", ["send_message"]),
    ]
    bank.approve(first.id)
    prompts = [messages[0]["content"] for messages in example(*telling("Ben", "Monday"))]
    assert "Past task: " in prompts[0] and "Ana" not in prompts[0]
    assert ["track_parcel" in prompts[1], "send_message" in prompts[1]] == [True, False]
    assert ["track_parcel" in prompts[4], "send_message" in prompts[4]] == [False, True]
    [second] = bank.units("pending")
    assert not re.search("Ana|Thursday", second.to_json())


def on_call(action, service, *, resume=True):
    steps = [("balancer", "drain"), ("deployer", action), ("balancer", "resume")][: 2 + resume]
    replies = [script.plan([f"{role}: {tool} {service}" for role, tool in steps])]
    for role, tool in steps:
        replies.append(script.delegate(role, f"{tool} {service}"))
        replies += [script.call(tool, {"service": service}), script.report("Done.")]
    return [*replies, script.answer("Done.")]


def legomem(server, *words):
    result = CliRunner().invoke(main, words, env=server.env, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_servers_are_compared_by_import_path(bank, monkeypatch):
    monkeypatch.chdir(ROOT)
    stocked(bank, unit("u-1", "The mail service hangs. Restart it."))
    replies = on_call("restart", "search", resume=False) + on_call("restart", "search")
    with ChatServer(replies) as server:
        words = "compare", "restart/search", "--suite", "examples.servers:SUITE", "--json"
        without, with_memory = json.loads(legomem(server, *words))["runs"]
    assert without["verdict"]["reasons"] == ["search was left without traffic."]
    assert with_memory["outcome"] == "success"
    assert "u-1" in {given["unit"] for given in with_memory["given"]}


class Team:
    """Resumes the traffic in training, and on a test task only when memory shows it."""

    def __init__(self):
        self.replies = []

    def __call__(self, body):
        if not self.replies:
            prompt = body["messages"][-1]["content"]
            own = re.sub("(Past task|When): .*", "", prompt)
            service = re.search(r"(\w+) service", own[own.rindex(" service") - 10 :])[1]
            knows = service in ("billing", "mail") or "balancer: resume" in prompt
            self.replies = on_call(
                "restart" if "hangs" in own else "rollback", service, resume=knows
            )
        return self.replies.pop(0)


def test_the_servers_study_makes_its_memory_from_the_training_tasks(bank, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    out = tmp_path / "results"
    with ChatServer(Team()) as server:
        legomem(server, "study", "examples/servers.toml", "--out", str(out), "--workers", "1")
    runs = map(json.loads, (out / "runs.jsonl").read_text().splitlines())
    assert sorted((run["task"], run["arm"], run["outcome"]) for run in runs) == [
        (f"{action}/{service}", arm, outcome)
        for action in ("restart", "rollback")
        for service in ("maps", "search")
        for arm, outcome in (("default", "success"), ("none", "failure"))
    ]
    prompts = [request.body["messages"][-1]["content"] for request in server.requests]
    remembered = [prompt for prompt in prompts if "Past task" in prompt]
    assert remembered and not any("billing" in prompt for prompt in remembered)
