"""The three tools that an agent has. No argument of theirs reaches a status, a scope or a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from legomem_core.bank.bank import Bank
from legomem_core.bank.intake.recording import Recorded
from legomem_core.ingest.messages.recalled_memory import RECORD, REPORT, RETRIEVE
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.strings import storable

SOURCE = "mcp"
_INSTRUCTIONS = (
    f"Procedural memory: how similar tasks were solved before. Call {RETRIEVE} before "
    f"you plan a task or start a subtask. Call {RECORD} when you have finished, and "
    f"{REPORT} if you only learn later whether it worked."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False)

Task = Annotated[str, Field(description="The user's whole request.")]
Role = Annotated[str, Field(description="Who asks: orchestrator, or the name of an agent.")]
Subtask = Annotated[str, Field(description="What that agent has been asked to do.")]
Messages = Annotated[
    list[dict[str, Any]],
    Field(
        description="The run with its tool calls and their results, as OpenAI, Anthropic or "
        "LangChain messages. An assistant message's `name` is its agent's."
    ),
]
SoFar = Annotated[
    list[dict[str, Any]] | None,
    Field(description="For an agent that works alone: its conversation so far, with tool calls."),
]
Success = Annotated[bool | None, Field(description="Leave it out unless you know.")]


class Found(BaseModel):
    id: str
    score: float


class Retrieved(BaseModel):
    memory: str
    """The text for the role's prompt. Empty when nothing fits."""
    units: list[Found]
    notes: list[str]


def mcp_server(bank: Bank, *, scope: str = "", mask: bool = False) -> MCPServer:
    server = MCPServer("legomem", instructions=_INSTRUCTIONS, log_level="WARNING")
    options = RetrievalOptions(scope=scope)
    own_scope = next(filter(None, map(str.strip, scope.split(","))), "")

    @server.tool(RETRIEVE, annotations=_READS)
    def retrieve(
        task: Task = "", role: Role = ORCHESTRATOR, subtask: Subtask = "", messages: SoFar = None
    ) -> Retrieved:
        """Approved memory. Working alone, pass `messages` and get the steps to take. In a team, the
        orchestrator gets plans of similar tasks and an agent gets tool calls."""
        role = role or ORCHESTRATOR
        asked = ({"task": task, "messages": messages} if task else messages) if messages else task
        with _refusals():
            recall = bank.retrieve(asked, role=role, subtask=subtask, options=options)
            memory = recall.memory(None if messages and role == ORCHESTRATOR else role)
        units = [Found(id=given.subtask or given.unit, score=given.score) for given in memory.given]
        return Retrieved(memory=memory.text, units=units, notes=recall.notes)

    @server.tool(RECORD, annotations=_ADDS)
    def record(task: Task, messages: Messages, success: Success = None) -> Recorded:
        """Keep a finished run. A success is proposed as memory, and waits for a curator."""
        with _refusals():
            return bank.record(
                task, messages, success=success, scope=own_scope, mask=mask, source=SOURCE
            )

    @server.tool(REPORT, annotations=_ADDS)
    def report(run_id: str, success: bool, reason: str = "") -> Recorded:
        """Say whether a run worked. `run_id` is the id that recording it gave."""
        with _refusals():
            if bank.trajectories.get(run_id).source != SOURCE:
                raise LegomemError("That run was not recorded over MCP. A curator judges it.")
            return bank.report(run_id, success, reason=reason)

    return server


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except LegomemError as error:
        raise ToolError(storable(str(error))) from None
