import json

import pytest
from click.testing import CliRunner

from legomem_core import Bank
from legomem_core.cli.main import main
from legomem_core.models.scripted import ScriptedModel
from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import Event, ToolDeclaration, Trajectory
from legomem_core.study.next_step.step_comparison import agreement, compare_step
from legomem_core.study.next_step.step_prompt import step_prompt, tools_for
from tests.chat_server import ChatServer, Failure
from tests.lone_runs import approve_skill, import_refunds, refunds_with_memory


@pytest.fixture
def logs(tmp_path):
    bank = Bank.open(tmp_path / "logs")
    runs = import_refunds(bank, tmp_path)
    approve_skill(bank)
    return bank, runs


def command(bank, server, *words):
    arguments = ["--bank", str(bank.folder), "next-step", *words]
    return CliRunner().invoke(main, arguments, env=server.env)


def test_the_arms_differ_in_memory_alone_and_none_is_from_the_task(logs):
    bank, runs = logs
    call = {"next": {"tool": "create_refund", "arguments": {"payment_id": "pay_10017"}}}
    model = ScriptedModel(["no JSON", call])
    result = compare_step(bank, runs[0], model)
    assert result.question.turn == 2
    assert [p.agreement for p in result.proposals.values()] == ["unusable", "same call"]
    without, given = model.received
    memory = given[1].content.removesuffix(without[1].content)
    assert "create_refund" in memory
    # Only the step that is due has an id, which is from a result that the model sees too.
    assert [line for line in memory.splitlines() if "1001" in line] == [
        'Step 2 (due now): Call create_refund with payment_id = "pay_10017".'
    ]
    assert "pay_10017" in "".join(message.content for message in without)
    assert [given[0], *given[2:]] == [without[0], *without[2:]]
    assert "restart_host(host?)" in without[0].content
    assert "create_refund" not in "".join(message.content for message in without[1:])
    with pytest.raises(LegomemError, match="no turn 9"):
        compare_step(bank, runs[0], model, 9)


def test_a_task_that_is_alone_of_its_kind_gets_nothing_of_its_own(logs):
    bank, runs = logs
    bank.approve(*(unit.id for unit in bank.units("pending")))
    model = ScriptedModel([])
    result = compare_step(bank, runs[-1], model)
    assert "restart_host" not in model.received[1][1].content
    assert {proposal.agreement for proposal in result.proposals.values()} == {"error"}


def test_a_study_counts_a_server_error_apart_and_asks_only_that_again(logs):
    bank, _ = logs
    down = True

    def reply(body):
        fails = down and body["messages"][1]["content"] == "Please refund order A-3003"
        return Failure(400) if fails else refunds_with_memory(body)

    with ChatServer(reply) as server:
        first = json.loads(command(bank, server, "--json").stdout)
        assert first["errors"] == 1
        judged = first["measures"]["same call"]["gain"]["n"]
        assert judged == len(first["points"]) - 1
        down, asked = False, len(server.requests)
        said = command(bank, server).stdout
        assert len(server.requests) == asked + 1
    assert f"In {judged + 1} tasks" in said
    assert "for 0 without memory and for 3 with it" in said
    assert "pay_" not in (bank.folder / "studies" / "next-steps.jsonl").read_text()


def test_the_command_shows_one_point(logs):
    bank, runs = logs
    with ChatServer(refunds_with_memory) as server:
        said = command(bank, server, runs[0]).stdout
        assert command(bank, server, "nothing").exit_code == 1
        assert command(bank, server, "--turn", "1").exit_code == 2
    assert "Without memory: Another step" in said
    assert "With memory: The same call" in said


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("pay", {"sum": "5", "to": "ANA", "note": ""}, "same call"),
        ("pay", {"sum": 6, "to": "Ana"}, "same action"),
        ("look", {}, "differs"),
    ],
)
def test_agreement(tool, arguments, expected):
    logged = [Event(kind="call", role="a", tool="pay", arguments={"to": "Ana", "sum": 5.0})]
    step = Event(kind="call", role="a", tool=tool, arguments=arguments)
    assert agreement(step, logged) == expected


def test_declared_tools_are_offered_and_logged_memory_is_not_shown():
    declared = ToolDeclaration(name="pay", parameters={"properties": {"to": 1}, "required": 7})
    events = [Event(kind="memory", role="a", text="An old hint")]
    run = Trajectory(id="t", task="Pay Ana", events=events, tools=[declared])
    system, request = step_prompt(run, tools_for(run, None), "")
    assert "- pay(to?)" in system.content
    assert request.content == "Pay Ana"
