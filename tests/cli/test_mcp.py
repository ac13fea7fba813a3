"""`legomem mcp` as the app's configuration starts it, with the official client."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from mcp import Client, StdioServerParameters

from legomem_core import Bank
from legomem_core.ui.connect.snippets import mcp_configuration
from tests.samples import RUNS, logged_run, stocked, unit, write_log

RETRIEVE, RECORD, REPORT = TOOLS = "legomem_retrieve", "legomem_record", "legomem_report"


def test_an_agent_proposes_and_only_a_curator_approves(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    stocked(bank, unit("u-all", "Book a room"), unit("u-ben", "Book a room", scope="user:ben"))
    bank.import_logs(write_log(tmp_path / "log.jsonl", [{**RUNS[1], "success": False}]))
    shown = json.loads(mcp_configuration(bank))["mcpServers"]["legomem"]
    shown["args"] += ["--scope", "user:ana"]
    server = StdioServerParameters(**shown, cwd=tmp_path)
    with ThreadPoolExecutor(1) as pool:  # Playwright may have left a loop running in this thread
        pool.submit(asyncio.run, visit(server, bank)).result()


async def visit(server, bank):
    async with Client(server, read_timeout_seconds=120) as client:

        async def call(name, **arguments):
            result = await client.call_tool(name, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        assert [tool.name for tool in (await client.list_tools()).tools] == list(TOOLS)
        found = await call(RETRIEVE, task="Book a room", scope="user:ben")
        assert bank.last_asked.when()
        assert found["memory"] == bank.retrieve("Book a room").prompt("orchestrator")
        assert [hit["id"] for hit in found["units"]] == ["u-all"]
        for_agent = await call(RETRIEVE, task="Meet", role="calendar", subtask="book room")
        assert [hit["id"] for hit in for_agent["units"]] == ["u-all.1"]

        logged = logged_run(
            task := "Restart the build server",
            ("ops", f"mcp__legomem__{RETRIEVE}", {"task": task}, for_agent["memory"]),
            ("ops", "restart_host", {"host": "build"}, "Up."),
        )
        run = await call(RECORD, task=task, messages=logged["messages"], status="approved")
        reported = await call(REPORT, run_id=run["id"], success=True)
        [proposed] = bank.units("pending")
        assert (proposed.id, proposed.scope) == (reported["unit"], "user:ana")
        steps = [step for subtask in proposed.subtasks for step in subtask.steps]
        assert [(step.tool, step.observation) for step in steps] == [("restart_host", "Up.")]
        assert task not in (await call(RETRIEVE, task=task))["memory"]
        bank.approve(proposed.id)
        assert task in (await call(RETRIEVE, task=task))["memory"]

        imported = next(iter(bank.store.trajectories.summaries()))
        assert "not recorded over MCP" in await call(REPORT, run_id=imported, success=True)
        assert "The task is empty" in await call(RETRIEVE, task=" ")
