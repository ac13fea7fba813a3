"""`retrieve` and `reembed`."""

from typing import Any, BinaryIO, get_args

import click
from pydantic import ValidationError

from legomem_core.cli.common import COUNT, Number, json_option, open_bank, print_json, warn
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.protocols import ChatModel
from legomem_core.records.recall import (
    Form,
    Hit,
    Placement,
    Recall,
    RetrievalOptions,
    RetrieverName,
    RoleOptions,
    Variant,
)
from legomem_core.records.strings import counted, one_line, storable
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Authority, MemoryType

_SHARE = Number(0, 1)


def _per_role(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> object:
    roles = {}
    for text in given:
        role, _, settings = text.rpartition(":")
        pairs = (setting.partition("=") for setting in settings.split(","))
        try:
            roles[role] = RoleOptions.model_validate({n.strip(): v.strip() for n, _, v in pairs})
        except ValidationError:
            role = ""
        if not role:
            raise click.BadParameter(f"{text!r} is not like email:k=1,budget=300,form=script.")
    return roles


@click.command()
@click.argument("task", required=False)
@click.option(
    "--messages",
    type=click.File("rb"),
    help="In place of TASK, a file with a lone agent's conversation so far, or - to read it.",
)
@click.option("--lone", is_flag=True, help="Print only the text for a lone agent.")
@click.option(
    "--variant",
    type=click.Choice(get_args(Variant)),
    help="Default: vanilla, or dynamic with --subtask.",
)
@click.option("--role", help="Retrieve for this agent alone.")
@click.option("--subtask", help="What that agent is to do.")
@click.option("--retriever", type=click.Choice(get_args(RetrieverName)))
@click.option("--placement", type=click.Choice(get_args(Placement)), help="Who is given memory.")
@click.option("-k", "--k", type=COUNT, help="Units for the orchestrator. Default: 5.")
@click.option("--agent-k", type=COUNT, help="Units for each agent. Default: 3.")
@click.option("--floor", type=_SHARE, help="Give no full-task unit that scores less.")
@click.option("--agent-floor", type=_SHARE, help="Give no subtask unit that scores less.")
@click.option("--diversity", type=_SHARE, help="How readily a near-copy yields its place.")
@click.option("--budget", type=COUNT, help="Tokens for the orchestrator.")
@click.option("--agent-budget", type=COUNT, help="Tokens for each agent.")
@click.option("--thoughts/--no-thoughts", default=True, help="Keep thoughts and reflections.")
@click.option("--include-pending", is_flag=True, help="Preview with the pending units.")
@click.option("--without", metavar="ID", multiple=True, help="Leave out a unit or a source run.")
@click.option("--scope", help="The caller's scopes, as in 'user:ana, team:sales'.")
@click.option("--type", "types", type=click.Choice(get_args(MemoryType)), multiple=True)
@click.option("--authority", type=click.Choice(get_args(Authority)), help="The least to accept.")
@click.option("--form", type=click.Choice(get_args(Form)), help="How units are worded.")
@click.option(
    "--for",
    "roles",
    metavar="ROLE:k=N,budget=N,form=F",
    multiple=True,
    callback=_per_role,
    help="One role's own settings.",
)
@click.option("--links", type=COUNT, help="Further units, reached by a link.")
@click.option("--two-tiers", is_flag=True, help="Outlines first; steps at a stall or an error.")
@click.option("--tool-k", type=COUNT, help="Examples of a tool, given when it fails.")
@click.option("--single-runs", is_flag=True, help="The paper's form: runs with their own values.")
@click.option("--cite", is_flag=True, help="Label the units, for steps to cite.")
@click.option("--discreet", is_flag=True, help="Forbid stating remembered details.")
@click.option("--on-stall", is_flag=True, help="Print only what a stall would bring.")
@click.option("--on-error", metavar="TOOL", help="Print only what its failure would bring --role.")
@click.option("--error", default="", help="What that tool answered.")
@click.option("--stand-ins", is_flag=True, help="Ask no chat model for delegations or a draft.")
@click.option("--prompt", metavar="ROLE", help="Print only the text for that role's prompt.")
@click.option("--why-not", metavar="ID", help="Say why a unit or subtask is not given.")
@json_option
def retrieve(
    task: str | None,
    messages: BinaryIO | None,
    lone: bool,
    variant: Variant | None,
    role: str | None,
    subtask: str | None,
    stand_ins: bool,
    prompt: str | None,
    why_not: str | None,
    on_stall: bool,
    on_error: str | None,
    error: str,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Show what each role would be given for TASK, or a lone agent for its --messages."""
    if (task is None) == (messages is None):
        raise click.UsageError("Give either TASK or --messages.")
    if subtask and role in (None, ORCHESTRATOR):
        raise click.UsageError("--subtask needs --role, naming the agent that is to do it.")
    if on_error and role in (None, ORCHESTRATOR):
        raise click.UsageError("--on-error needs --role, naming the agent whose call fails.")
    if (on_stall and not chosen["two_tiers"]) or (
        on_error and not (chosen["two_tiers"] or chosen["tool_k"])
    ):
        raise click.UsageError("A stall needs --two-tiers; an error needs that or --tool-k.")
    options = chosen_options(chosen)
    drafts = variant not in (None, "vanilla") and not subtask and not stand_ins
    bank = open_bank()
    chat = _drafting_model(variant) if drafts else None
    recall = bank.search.retrieve(
        _asked(task, messages), variant, role=role, subtask=subtask, options=options, chat=chat
    )
    for note in recall.notes:
        warn(note)
    if why_not:
        answer = recall.why_not(why_not)
        result, text = answer.model_dump(), answer.message
    elif on_stall or on_error:
        memory = recall.on_error(role, on_error, error) if role and on_error else recall.on_stall()
        result, text = {"prompt": memory.text}, memory.text
    elif prompt:
        result, text = {"prompt": recall.prompt(prompt)}, recall.prompt(prompt)
    else:
        result, text = recall.as_dict(), recall.prompt() if lone or messages else _listing(recall)
    if as_json:
        print_json(result)
    elif text:
        click.echo(storable(text))


@click.command()
@click.argument("embedder", required=False, envvar="LEGOMEM_EMBEDDER")
def reembed(embedder: str | None) -> None:
    """Switch the bank to EMBEDDER, or without one, embed what has no vector yet.

    EMBEDDER is `default`, a sentence-transformers name or folder, `openai:MODEL`, or
    `openai:MODEL@URL`. If interrupted, the bank keeps its embedder, and a rerun resumes.
    """
    bank = open_bank()

    def report(done: int, total: int) -> None:
        if done == total or done % 1024 == 0:
            warn(f"Embedded {done:,} of {counted(total, 'text')}.")

    bank.search.reembed(embedder or bank.search.embedder, report)
    bank.upkeep.mirror_vectors()
    click.echo(f"The bank is embedded with {bank.upkeep.embedder}.")


def _asked(task: str | None, messages: BinaryIO | None) -> str | Trajectory:
    from legomem_core.ingest.read import read_one_run

    return read_one_run("the messages", messages.read()).trajectory if messages else task or ""


def option_parameters() -> list[click.Parameter]:
    """Those of `retrieve` that say how to retrieve."""
    return [p for p in retrieve.params if p.name in RetrievalOptions.model_fields]


def chosen_options(chosen: dict[str, Any]) -> RetrievalOptions:
    return RetrievalOptions(**{name: value for name, value in chosen.items() if value is not None})


def _drafting_model(variant: Variant | None) -> ChatModel | None:
    from legomem_core.models.chat_models import chat_model, is_local

    chat = chat_model("orchestrator" if variant == "dynamic" else "rewriter")
    if chat and is_local(chat):
        warn("Asking the local model for the steps, which can take minutes. --stand-ins skips it.")
    return chat


def _listing(recall: Recall) -> str:
    lines = [ORCHESTRATOR, *(_line(hit, hit.task) for hit in recall.orchestrator)]
    lines += [] if recall.orchestrator else ["  nothing"]
    for role, hits in recall.agents.items():
        lines.append(role)
        lines += [f"  for: {one_line(s.subtask)}" for s in recall.steps if s.agent == role]
        lines += [_line(hit, hit.description) for hit in hits] or ["  nothing"]
    for role, given in recall.advice.items():
        lines.append(f"rules and pitfalls for {role or 'any other role'}")
        lines += [f"  {advice.id}  {one_line(advice.text)}" for advice in given]
    return "\n".join(lines)


def _line(hit: Hit, text: str) -> str:
    status = "" if hit.status == "approved" else f" ({hit.status})"
    link = f"  (linked from {hit.link.unit}: {hit.link.kind})" if hit.link else ""
    return f"  {hit.score:.3f}  {hit.id}{status}  {hit.resolution:<10}  {one_line(text)}{link}"
