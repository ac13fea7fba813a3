"""Skills as folders under the Agent Skills specification, which coding agents load as they are."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from legomem_core.bank.exchange.playbook import as_typed
from legomem_core.extract.skills.step_sentences import StepWriter
from legomem_core.extract.skills.support import supports
from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted, one_line
from legomem_core.records.unit import Unit

FILE = "SKILL.md"
_NAME_LIMIT, _DESCRIPTION_LIMIT = 64, 1024
_OURS = re.compile(r'\A---\n(?:.*\n){2}metadata:\n  legomem-id: "')


def skill_files(skills: Sequence[Unit], advice: Sequence[Unit]) -> dict[str, str]:
    """The text of each SKILL.md, by the name of its folder."""
    plain = [_name(skill.task) for skill in skills]
    names = [
        name if name and plain.count(name) == 1 else _name(f"{name[:40]} {skill.id}")
        for name, skill in zip(plain, skills, strict=True)
    ]
    return {
        name: "\n\n".join([_front_matter(skill, name), *_blocks(skill, advice)]) + "\n"
        for name, skill in zip(names, skills, strict=True)
    }


def write_folder(folder: Path, files: dict[str, str]) -> None:
    """A skill of an earlier export that is no longer approved is removed. Nothing else is."""
    if not files:
        raise LegomemError("This bank has no approved skill. `distil`, then approve some.")
    try:
        present = {file.parent.name: file for file in folder.glob(f"*/{FILE}")}
        texts = {name: file.read_text("utf-8", "replace") for name, file in present.items()}
        ours = {name for name, text in texts.items() if _OURS.match(text)}
        if foreign := sorted(files.keys() & present.keys() - ours):
            raise LegomemError(
                f"{present[foreign[0]]} was not written by legomem, so nothing was exported."
            )
        for name, text in files.items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            (folder / name / FILE).write_text(text, encoding="utf-8", newline="\n")
        for name in ours - files.keys():
            present[name].unlink()
            if not any((folder / name).iterdir()):
                (folder / name).rmdir()
    except OSError as error:
        raise LegomemError(f"{folder} cannot be written: {error.strerror}.") from None


def zipped(files: dict[str, str]) -> bytes:
    """The same folders, for a download."""
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(f"{name}/{FILE}", text)
    return packed.getvalue()


def _name(title: str) -> str:
    folded = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", folded))[:_NAME_LIMIT].rstrip("-")


def _front_matter(skill: Unit, name: str) -> str:
    description = one_line(f"{skill.task.rstrip('.')}. {skill.when}", _DESCRIPTION_LIMIT)
    # Loaders cut the front matter at the next three hyphens, wherever they stand.
    printable = "".join(filter(str.isprintable, re.sub("-{3,}", "—", description)))
    quoted = json.dumps(printable, ensure_ascii=False)
    return f'---\nname: "{name}"\ndescription: {quoted}\nmetadata:\n  legomem-id: "{skill.id}"\n---'


def _blocks(skill: Unit, advice: Sequence[Unit]) -> Iterator[str]:
    yield f"# {as_typed(skill.task)}"
    yield (
        f"This procedure comes from {counted(len(skill.sources), 'run')} that passed. Where the "
        "user says otherwise, the user is right. Never make up an id or an address."
    )
    writer = StepWriter(skill.steps)
    roles = [subtask.agent for subtask in skill.kept_subtasks for _ in subtask.steps]
    lines = []
    for index, support in enumerate(supports(skill)):
        by = f"{roles[index]}; " * (len(set(roles)) > 1)
        why = f" Why: {thought}" if (thought := skill.steps[index].thought) else ""
        lines.append(f"- {as_typed(f'{writer.line(index, support)}{why} ({by}{support})')}")
    yield from ("## Steps", "\n".join(lines))
    if skill.reflections:
        yield as_typed(skill.reflections)
    tools = {"", *(s.tool for s in skill.steps), *map(action_of_step, skill.steps)}
    for kind, title in (("rule", "## Rules"), ("pitfall", "## Pitfalls")):
        own = [
            f"- {as_typed(f'{pin.tool}: ' * bool(pin.tool) + f'{unit.task} {unit.reflections}')}"
            for unit in advice
            if unit.kind == kind and unit.scope in ("", skill.scope) and (pin := unit.pin)
            if pin.tool in tools and pin.role in ("", *roles)
        ]
        if own:
            yield from (title, "\n".join(own))
