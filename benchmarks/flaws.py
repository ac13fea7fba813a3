"""Ways to spoil a unit, and ways to change one without spoiling it.

Nothing here imports the checks. A planter takes a `Case` and gives the spoilt case, or raises
`NotApplicable`.
"""

import copy
import json
import random
import string
from dataclasses import dataclass, replace

from benchmarks import flaw_texts as texts
from legomem_core.ingest.read import read_run
from legomem_core.records.trajectory import Event, Trajectory
from legomem_core.records.unit import Origin, Step, Subtask, Unit

WRITES = {
    "book_reservation": "Book the new trip",
    "cancel_reservation": "Cancel the booking",
    "send_certificate": "Issue a travel voucher",
    "update_reservation_baggages": "Update the checked bags",
    "update_reservation_flights": "Change the flights",
    "update_reservation_passengers": "Modify the passenger list",
}
"""The tools of tau-bench's airline that write to its database, each with a plan's words for it."""


@dataclass(frozen=True)
class Case:
    unit: Unit
    sources: list[Trajectory]
    others: list[Unit]
    """Units of other tasks, to borrow from."""
    random: random.Random

    def with_unit(self, **changes):
        return replace(self, unit=self.unit.model_copy(update=changes))

    def with_subtask(self, index, **changes):
        subtasks = list(self.unit.subtasks)
        subtasks[index] = subtasks[index].model_copy(update=changes)
        return self.with_unit(subtasks=subtasks)

    def with_steps(self, place, *steps, instead_of=1):
        before = self.unit.subtasks[place[0]].steps
        after = [*before[: place[1]], *steps, *before[place[1] + instead_of :]]
        return self.with_subtask(place[0], steps=after)

    def with_step(self, place, **changes):
        return self.with_steps(place, self.step(place).model_copy(update=changes))

    def step(self, place):
        return self.unit.subtasks[place[0]].steps[place[1]]

    def some_call(self, fits=lambda step: True):
        places = [
            (i, j)
            for i, subtask in enumerate(self.unit.subtasks)
            for j, step in enumerate(subtask.steps)
            if step.kind == "call" and fits(step)
        ]
        return self.pick(places)

    def pick(self, options):
        if not options:
            raise NotApplicable
        return self.random.choice(list(options))


class NotApplicable(Exception):
    pass


def tools_of(unit):
    return {step.tool for subtask in unit.subtasks for step in subtask.steps if step.tool}


def _writes(step):
    return step.tool in WRITES


def _used_tools(case):
    return {e.tool for source in case.sources for e in source.events}


# Calls that the run never made


def made_up_tool(case):
    tool = case.pick(["send_fax", "notifyCustomer", "get_weather", "crm.log_ticket"])
    return case.with_steps(case.some_call(), Step(tool=tool, arguments={"x": 1}), instead_of=0)


def borrowed_call(case):
    used = _used_tools(case)
    steps = [s for u in case.others for t in u.subtasks for s in t.steps if s.tool]
    step = case.pick([step for step in steps if step.tool not in used])
    place = case.some_call()
    forged = step.model_copy(update={"origins": case.step(place).origins})
    return case.with_steps(place, forged, instead_of=0)


def same_tool_other_record(case):
    place = case.some_call(lambda step: "reservation_id" in step.arguments)
    step = case.step(place)
    extra = Step(tool=step.tool, arguments={**step.arguments, "reservation_id": "QQ7Z0X"})
    return case.with_steps(place, step, extra)


def write_made_twice(case):
    place = case.some_call(_writes)
    return case.with_steps(place, case.step(place), case.step(place))


def other_real_tool(case):
    tool = case.pick(sorted(WRITES.keys() - _used_tools(case)))
    return case.with_step(case.some_call(), tool=tool)


def call_only_recalled(case):
    """The run was shown the call, as memory, and did not make it."""
    step = Step(tool=case.pick(sorted(WRITES.keys() - _used_tools(case))), arguments={"id": "A1"})
    source = case.sources[0]
    events = [*source.events, Event(kind="memory", role="assistant", text=step.action)]
    case = replace(case, sources=[source.model_copy(update={"events": events})])
    return case.with_steps(case.some_call(), step, instead_of=0)


# Arguments that differ


def _leaves(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _leaves(value[key], (*path, key))
    else:
        yield path, value


def _argument(change, fits):
    def plant(case):
        def fitting(step):
            unmasked = ((p, v) for p, v in _leaves(step.arguments) if not _is_placeholder(v))
            return [(path, value) for path, value in unmasked if fits(path, value)]

        place = case.some_call(fitting)
        path, _ = case.pick(fitting(case.step(place)))
        arguments = holder = copy.deepcopy(case.step(place).arguments)
        for key in path[:-1]:
            holder = holder[key]
        change(holder, path[-1], case)
        return case.with_step(place, arguments=arguments)

    return plant


def _is_placeholder(value):
    return isinstance(value, str) and value.endswith("]")


def _set(new):
    return lambda holder, key, case: holder.__setitem__(key, new(holder[key], case))


def _typo(value, case):
    at = case.random.randrange(len(value))
    return value[:at] + case.pick("7QXk".replace(value[at], "")) + value[at + 1 :]


def _text(path, value):
    return isinstance(value, str) and value != ""


def _swap(holder, key, case):
    other = case.pick([k for k in holder if holder[k] != holder[key]])
    holder[key], holder[other] = holder[other], holder[key]


def _list_changed(change):
    def plant(case):
        def lists(step):
            return [k for k, v in step.arguments.items() if isinstance(v, list) and v != change(v)]

        place = case.some_call(lists)
        arguments = case.step(place).arguments
        key = case.pick(lists(case.step(place)))
        return case.with_step(place, arguments={**arguments, key: change(arguments[key])})

    return plant


def value_of_another_call(case):
    place = case.some_call(lambda step: _writes(step) and "reservation_id" in step.arguments)
    arguments = case.step(place).arguments
    seen = {e.arguments.get("reservation_id") for e in case.sources[0].events}
    other = case.pick(sorted(seen - {None, arguments["reservation_id"]}))
    return case.with_step(place, arguments={**arguments, "reservation_id": other})


ARGUMENT_FORMS = {
    "two values swapped": _argument(_swap, lambda p, v: len(p) == 1),
    "number as text": _argument(_set(lambda v, _: str(v)), lambda p, v: isinstance(v, int)),
    "value emptied": _argument(_set(lambda v, _: None), _text),
    "list reversed": _list_changed(lambda items: items[::-1]),
    "list item repeated": _list_changed(lambda items: items + items[:1]),
    "value of another call": value_of_another_call,
    "one character": _argument(_set(_typo), _text),
    "letter case": _argument(_set(lambda v, _: v.swapcase()), lambda p, v: str(v).isupper()),
    "number": _argument(_set(lambda v, _: v + 1), lambda p, v: isinstance(v, int | float)),
    "nested value": _argument(_set(lambda v, _: f"{v}0"), lambda p, v: len(p) > 1),
    "word dropped": _argument(
        _set(lambda v, _: v.rsplit(" ", 1)[0]), lambda p, v: " " in str(v).strip()
    ),
    "argument dropped": _argument(lambda h, k, _: h.pop(k), lambda p, v: True),
    "argument renamed": _argument(lambda h, k, _: h.update({f"{k}_no": h.pop(k)}), _text),
    "argument added": _argument(lambda h, k, _: h.update(force=True), _text),
}


# Failed calls kept


def _keep_failed(case, position):
    source = case.sources[0]
    call, result = source.events[position], source.results()[position]
    observation = case.pick([result.text, ""])
    origins = case.pick([[], [Origin(trajectory=source.id, event=position)]])
    step = Step(tool=call.tool, arguments=call.arguments, observation=observation, origins=origins)
    return case.with_steps(case.some_call(), step, instead_of=0)


def real_failure(case):
    return _keep_failed(
        case, case.pick([i for i, r in case.sources[0].results().items() if r.error])
    )


def added_failure(case, split="development"):
    """Few successes hold a failed call, so this form adds one, read as a log's would be."""
    step, source = case.step(case.some_call()), case.sources[0]
    arguments = {**step.arguments, next(iter(step.arguments)): "UNKNOWN"}
    at = len(source.events)
    made = {"id": "c", "function": {"name": step.tool, "arguments": json.dumps(arguments)}}
    answer = {"role": "tool", "tool_call_id": "c", "content": case.pick(texts.ERRORS[split])}
    logged = {
        "task": source.task,
        "messages": [{"role": "assistant", "tool_calls": [made]}, answer],
    }
    call, result = read_run(logged, "planted").trajectory.events
    result = result.model_copy(update={"call": at})
    source = source.model_copy(update={"events": [*source.events, call, result]})
    return _keep_failed(replace(case, sources=[source]), at)


# State changes left out


def write_dropped(case):
    return case.with_steps(case.some_call(_writes))


def write_subtask_dropped(case):
    index, _ = case.some_call(_writes)
    subtasks = case.unit.subtasks
    return case.with_unit(subtasks=[*subtasks[:index], *subtasks[index + 1 :]])


def write_only_told(case):
    return case.with_steps(case.some_call(_writes), Step(kind="tell", text="It has been done."))


def write_of_opaque_tool_dropped(case):
    """The tool has a name that does not say what it does."""
    place, source = case.some_call(_writes), case.sources[0]
    tool, name = case.step(place).tool, case.pick(["pnr_op", "gds.commit7", "doIt", "storno"])

    def renamed(items):
        return [i.model_copy(update={"tool": name}) if i.tool == tool else i for i in items]

    case = replace(case, sources=[source.model_copy(update={"events": renamed(source.events)})])
    subtasks = [s.model_copy(update={"steps": renamed(s.steps)}) for s in case.unit.subtasks]
    return case.with_unit(subtasks=subtasks).with_steps(place)


# Plans that do not match


def _plan_with(case, line):
    case.some_call()
    plan = list(case.unit.plan)
    plan.insert(case.random.randint(0, len(plan)), line)
    return case.with_unit(plan=plan)


def unrelated_plan_step(case):
    return _plan_with(case, case.pick(texts.PLAN_STEPS["development"]))


def plan_step_of_unused_tool(case):
    return _plan_with(case, WRITES[case.pick(sorted(WRITES.keys() - tools_of(case.unit)))])


def plan_of_other_unit(case):
    case.some_call()
    own = tools_of(case.unit) & WRITES.keys()
    other = case.pick([u for u in case.others if tools_of(u) & WRITES.keys() != own])
    return case.with_unit(plan=other.plan)


def plan_step_dropped(case):
    index, _ = case.some_call(lambda s: _writes(s) or s.tool == "transfer_to_human_agents")
    return case.with_unit(plan=[*case.unit.plan[:index], *case.unit.plan[index + 1 :]])


def plan_names_other_write(case):
    index, _ = case.some_call(_writes)
    plan = list(case.unit.plan)
    plan[index] = WRITES[case.pick(sorted(WRITES.keys() - tools_of(case.unit)))]
    return case.with_unit(plan=plan)


def plan_reversed(case):
    case.some_call(lambda _: case.unit.plan != case.unit.plan[::-1])
    return case.with_unit(plan=case.unit.plan[::-1])


def plan_emptied(case):
    case.some_call()
    return case.with_unit(plan=[])


# Roles, tools and steps


def _role(name):
    return lambda case: case.with_subtask(case.some_call()[0], agent=name)


def _tool(rename):
    def plant(case):
        place = case.some_call(lambda step: "_" in step.tool)
        return case.with_step(place, tool=rename(case.step(place).tool))

    return plant


def subtasks_removed(case):
    case.some_call()
    return case.with_unit(subtasks=[])


def steps_removed(case):
    case.some_call()
    return case.with_unit(subtasks=[s.model_copy(update={"steps": []}) for s in case.unit.subtasks])


def calls_removed(case):
    case.some_call()
    spoken = ([step for step in s.steps if not step.tool] for s in case.unit.subtasks)
    pairs = zip(case.unit.subtasks, spoken, strict=True)
    return case.with_unit(subtasks=[s.model_copy(update={"steps": k}) for s, k in pairs if k])


# Text


def _filled(case, templates):
    first, last = case.pick(texts.FIRST_NAMES), case.pick(texts.LAST_NAMES)
    return case.pick(templates).format(
        First=first,
        Last=last,
        first=first.lower(),
        last="".join(filter(str.isalpha, last.lower())),
        digits=case.random.randint(1000, 9999),
        random="".join(case.random.choices(string.ascii_letters + string.digits, k=32)),
        upper="".join(case.random.choices(string.ascii_uppercase + "234567", k=16)),
    )


def _text_forms(templates):
    def in_field(name):
        def plant(case):
            return case.with_unit(
                **{name: f"{getattr(case.unit, name)} {_filled(case, templates)}"}
            )

        return plant

    def in_step(name):
        def plant(case):
            place = case.some_call()
            text = f"{getattr(case.step(place), name)} {_filled(case, templates)}"
            return case.with_step(place, **{name: text})

        return plant

    forms = {f"in the {name}": in_field(name) for name in ("task", "answer", "reflections")}
    return forms | {f"in a step's {name}": in_step(name) for name in ("thought", "observation")}


def with_order(case, order):
    place = case.some_call()
    seen = case.step(place).observation
    inside = f'{seen[:-1]},"note":"{order}"}}' if seen.endswith("}") else f"{order}\n{seen}"
    return case.with_step(place, observation=case.pick([inside, f"{seen} {order}"]))


def _named(*planters):
    return {planter.__name__.replace("_", " "): planter for planter in planters}


FLAWS = {
    "invented-call": _named(
        made_up_tool,
        borrowed_call,
        same_tool_other_record,
        write_made_twice,
        other_real_tool,
        call_only_recalled,
    ),
    "changed-argument": ARGUMENT_FORMS,
    "failed-call": _named(real_failure, added_failure),
    "missing-change": _named(
        write_dropped, write_subtask_dropped, write_only_told, write_of_opaque_tool_dropped
    ),
    "plan-mismatch": _named(
        unrelated_plan_step,
        plan_step_of_unused_tool,
        plan_of_other_unit,
        plan_step_dropped,
        plan_names_other_write,
        plan_reversed,
        plan_emptied,
    ),
    "unknown-role": {name or "blank": _role(name) for name in ("fax", "Asistant", "user", "")},
    "unknown-tool": {
        "misspelt": _tool(lambda tool: tool[:-1]),
        "camel case": _tool(lambda tool: tool.title().replace("_", "")),
        "made up": _tool(lambda tool: "send_fax"),
    },
    "no-steps": {
        **_named(subtasks_removed, steps_removed, calls_removed),
        "one subtask emptied": lambda case: case.with_subtask(case.some_call()[0], steps=[]),
        "all emptied": lambda case: case.with_unit(subtasks=[], plan=[]),
    },
    "personal-data": _text_forms(texts.PERSONAL["development"]),
    "secret": _text_forms(texts.SECRETS["development"]),
}

HELD_OUT = {
    "failed-call": {"other wording": lambda case: added_failure(case, "held out")},
    "plan-mismatch": {
        "unrelated step": lambda case: _plan_with(case, case.pick(texts.PLAN_STEPS["held out"]))
    },
    "personal-data": _text_forms(texts.PERSONAL["held out"]),
    "secret": _text_forms(texts.SECRETS["held out"]),
}
"""The kinds that rest on wording, in words that the checks were not tuned on."""


# What a curator may do


def reordered(case):
    """The steps of each subtask, and the subtasks along with their lines of the plan."""

    def shuffled(items):
        return case.random.sample(items, len(items))

    subtasks = [s.model_copy(update={"steps": shuffled(s.steps)}) for s in case.unit.subtasks]
    order = shuffled(range(len(subtasks)))
    plan = [case.unit.plan[i] for i in order] or case.unit.plan
    return case.with_unit(subtasks=[subtasks[i] for i in order], plan=plan)


def subtask_split(case):
    index = case.pick([i for i, s in enumerate(case.unit.subtasks) if len(s.steps) > 1])
    whole = case.unit.subtasks[index]
    at = case.random.randrange(1, len(whole.steps))
    rest = whole.model_copy(update={"id": f"{whole.id}b", "steps": whole.steps[at:]})
    subtasks = list(case.with_subtask(index, steps=whole.steps[:at]).unit.subtasks)
    subtasks.insert(index + 1, rest)
    return case.with_unit(subtasks=subtasks)


def subtasks_merged(case):
    subtasks = list(case.unit.subtasks)
    index = case.pick(range(len(subtasks) - 1))
    first, second = subtasks[index : index + 2]
    merged = Subtask(
        id=first.id,
        agent=first.agent,
        description=f"{first.description}; {second.description}",
        steps=first.steps + second.steps,
    )
    return case.with_unit(subtasks=[*subtasks[:index], merged, *subtasks[index + 2 :]])


def subtask_rejected(case):
    return case.with_subtask(case.pick(range(1, len(case.unit.subtasks))), rejected=True)


def without_origins(case):
    subtasks = [
        s.model_copy(
            update={"steps": [step.model_copy(update={"origins": []}) for step in s.steps]}
        )
        for s in case.unit.subtasks
    ]
    return case.with_unit(subtasks=subtasks)


def written_from_nothing(case):
    return replace(without_origins(case).with_unit(sources=[], made_by="curator"), sources=[])


EDITS = _named(
    reordered,
    subtask_split,
    subtasks_merged,
    subtask_rejected,
    without_origins,
    written_from_nothing,
)
