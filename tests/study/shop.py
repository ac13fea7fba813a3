"""A tiny suite, and a scripted server's part in it that depends on the memory in its prompt.

An order passes when it is made with the right words. Fruit needs no memory; for a spice the
model must have been shown the word 'fresh'. Shown the argument `wrong`, it copies that.
"""

import re
from functools import partial

from click.testing import CliRunner

from legomem_core.cli.main import main
from legomem_core.records.runs.environment import Role, Tool, ToolResult, Verdict
from legomem_core.records.runs.suite import Suite, SuiteTask
from legomem_core.records.unit import Step, Subtask, Unit
from legomem_core.study.experiment.catalogue import conductor_for
from legomem_core.study.experiment.conductor import Controls
from legomem_core.study.report.results import Results
from legomem_core.team import script

PATH = "tests.study.shop:SUITE"
_ITEM = {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]}
_ORDER = Tool(name="order", description="Order it.", parameters=_ITEM, changes_state=True)


class Shop:
    context = "The user is Ana."
    roles = (Role(name="buyer", description="orders", tools=[_ORDER]),)

    def __init__(self, wanted):
        self.wanted, self.orders = wanted, []

    def call(self, role, tool, arguments):
        if "item" not in arguments:
            return ToolResult(text="Call order(item).", error=True)
        self.orders.append(arguments["item"])
        return ToolResult(text="ok")

    def verdict(self, answer):
        return Verdict(passed=self.orders == [self.wanted])

    def changes(self):
        return []

    def close(self):
        pass


def _task(family, item, split="test"):
    wanted = f"fresh {item}" if family == "spice" else item
    level = 2 if family == "spice" else 1
    return SuiteTask(
        item, f"Order the {family} {item}", partial(Shop, wanted), level, family, split
    )


SUITE = Suite(
    [
        _task("fruit", "plum", "train"),
        _task("spice", "mace", "train"),
        _task("fruit", "fig", "development"),
        _task("fruit", "lime", "development"),
        _task("fruit", "pear"),
        _task("spice", "dill"),
        _task("spice", "sage"),
        _task("cheese", "brie"),
    ]
)


def player(body):
    system, first, *later = (message["content"] for message in body["messages"])
    task = re.findall(r"(?:^Task|team's task): (Order the (\w+) (\w+))", first, re.MULTILINE)[-1]
    text, family, item = task
    if system.startswith("You lead"):
        turns = [script.plan([f"buyer: {text}"]), script.delegate("buyer", text)]
        return [*turns, script.answer("Ordered")][len(later) // 2]
    if later:
        return script.report("Ordered")
    fresh = family == "spice" and ("fresh" in first or item == "mace")
    name = "wrong" if re.search(r"with wrong\b", first) else "item"
    return script.call("order", {name: f"fresh {item}" if fresh else item})


def taught(unit_id, task, status="approved", **arguments):
    steps = [Step(tool="order", arguments=arguments)]
    subtask = Subtask(id=f"{unit_id}.1", agent="buyer", description=task, steps=steps)
    return Unit(id=unit_id, task=task, status=status, plan=[f"buyer: {task}"], subtasks=[subtask])


def conducted(bank, file, out=None, **controls):
    conductor = conductor_for(bank, str(file), out, None)
    conductor.run(Controls(**controls))
    return Results.of(conductor.folder)


def legomem(bank, *arguments):
    return CliRunner().invoke(main, ["--bank", str(bank.folder), *map(str, arguments)])


def study_file(folder, more="", name="shop"):
    file = folder / f"{name}.toml"
    tables = f'[tasks]\nsuite = "{PATH}"\n[options]\nretriever = "words"\n'
    file.write_text(f"{more}\n{tables}" if more.startswith(("arms", "seeds")) else tables + more)
    return file
