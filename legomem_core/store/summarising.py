"""The summaries of trajectories and their episodes, each with the outcome that stands."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from itertools import groupby, pairwise

import pyarrow as pa

from legomem_core.records.runs.episodes import whole_id
from legomem_core.records.stored.trajectory_summary import Summaries, TrajectorySummary
from legomem_core.store.lance_table import Row, rows_of, values_of

_UNJUDGED: Row = {"outcome": "unknown", "judge": "log"}


def summarise(stored: pa.Table, sessions: Iterable[Row], judgements: pa.Table) -> Summaries:
    words = standing_words(judgements)
    rows, found = judged(stored, words), Summaries()
    names = ["key", *(field.name for field in fields(TrajectorySummary)[1:])]
    columns = [_pairs(rows[name]) if name == "tools" else values_of(rows[name]) for name in names]
    found.update(zip(values_of(rows["key"]), map(TrajectorySummary, *columns), strict=True))
    noted = {row["key"]: row for row in sessions if row["key"] in found}
    if not noted:
        return found
    found.readings = {key: row["reading"] for key, row in noted.items() if row["reading"]}
    found.later = _longest_forms(noted)
    first: dict[tuple[str, str], str] = {}
    for key in (key for key in found if key in noted):
        about = json.loads(noted[key]["about"])
        for episode in about["episodes"]:
            episode["tools"] = [(used["role"], used["tool"]) for used in episode["tools"]]
            run = episode.pop("key")
            found.episodes[run] = replace(found[key], id=run, **episode, **_UNJUDGED)
        for run, work in about["work"].items():
            if (earliest := first.setdefault((found.later.get(key, key), work), run)) != run:
                found.same_as[run] = earliest
        if (runs := [found.same_as.get(run, run) for run in about["work"]]) != [key]:
            found.parts[key] = runs
    _judge_parts(found, {word["trajectory"]: word for word in rows_of(words)})
    found.runs = {run: found[run] for whole in found.current() for run in found.runs_of(whole.id)}
    return found


def judged(stored: pa.Table, words: pa.Table) -> pa.Table:
    """The trajectories, oldest first, with the `outcome` and `judge` of the words that stand."""
    import pyarrow.compute as pc

    rows = stored.sort_by("added")
    places = pc.index_in(rows["key"], words["trajectory"])
    for name, silence in _UNJUDGED.items():
        rows = rows.append_column(name, pc.fill_null(words[name].take(places), silence))
    return rows


def tools_of_roles(stored: pa.Table) -> pa.Table:
    """A row for each `role`, with its `tools`, without making a summary of each run."""
    import pyarrow.compute as pc

    rows = stored.sort_by("added")
    callers, tools = pc.list_flatten(rows["tools"]).flatten()
    named = pc.unique(pc.list_flatten(rows["roles"])).to_pylist()
    roles = list(dict.fromkeys([*named, *pc.unique(callers).to_pylist()]))
    used = [pc.unique(tools.filter(pc.equal(callers, role))).to_pylist() for role in roles]
    return pa.table({"role": roles, "tools": used})


def standing_words(judgements: pa.Table) -> pa.Table:
    """One for each run. Most runs have only one."""
    import pyarrow.compute as pc

    runs, times = pc.value_counts(judgements["trajectory"]).flatten()
    disputed = pc.is_in(judgements["trajectory"], runs.filter(pc.greater(times, 1)))
    rows = rows_of(judgements.filter(disputed).sort_by("trajectory"))
    settled = [standing_of(list(said)) for _, said in groupby(rows, lambda j: j["trajectory"])]
    lone = judgements.filter(pc.invert(disputed))
    return pa.concat_tables([lone, pa.Table.from_pylist(settled, judgements.schema)])


def standing_of(said: Sequence[Row], specific: Sequence[Row] = ()) -> Row:
    """Among equal judges, a `specific` word outweighs a later one. A curator who took a judgement
    back leaves the outcome to whoever speaks next."""
    if len(said) == 1:
        return said[0]
    word = max(said, key=lambda j: (*_weight(j), j in specific, j["at"]))
    if (word["judge"], word["outcome"], word["reason"]) != ("curator", "unknown", "Undo"):
        return word
    later = [j for j in said if j["at"] > word["at"] and j["outcome"] != "unknown"]
    return standing_of(later, specific) if later else word


def _weight(judgement: Row) -> tuple[bool, bool, bool]:
    """A curator outweighs a checker and that a log. Silence outweighs nothing."""
    judge = judgement["judge"]
    spoke = judge == "curator" or judgement["outcome"] != "unknown"
    return judge == "curator", spoke, judge == "checker"


def _longest_forms(noted: Mapping[str, Row]) -> dict[str, str]:
    later = {}
    for key in noted:
        chain = [key]
        while (following := noted[chain[-1]]["superseded_by"]) in noted and following not in chain:
            chain.append(following)
        if len(chain) > 1 and following not in chain:
            later[key] = chain[-1]
    return later


def _judge_parts(found: Summaries, standing: Mapping[str, Row]) -> None:
    """A word on a whole session holds for its episodes, unless as weighty a judge spoke of one.
    A session that nobody judged has the outcome on which its episodes agree."""
    names: dict[str, list[str]] = defaultdict(list)
    for run in dict.fromkeys([*found.episodes, *found.same_as, *found.same_as.values()]):
        names[found.same_as.get(run, run)].append(run)
    for same in names.values():
        said = [standing[i] for i in {*same, *map(whole_id, same)} if i in standing]
        own = [j for j in said if j["trajectory"] in same]
        specific = [j for j in own if j["outcome"] != "unknown"]
        word = standing_of(said, specific) if said else {}
        for run in same if word else ():
            where = found.episodes if run in found.episodes else found
            where[run] = replace(where[run], outcome=word["outcome"], judge=word["judge"])
    for whole, runs in found.parts.items():
        if found[whole].outcome == "unknown" and len({found[run].outcome for run in runs}) == 1:
            one = found[runs[0]]
            found[whole] = replace(found[whole], outcome=one.outcome, judge=one.judge)


def _pairs(tools: pa.ChunkedArray) -> list[list[tuple[str, str]]]:
    """Each call's role and tool. Making a dict of each would double the time."""
    used = tools.combine_chunks()
    pairs = list(zip(*(names.to_pylist() for names in used.values.flatten()), strict=True))
    return [pairs[start:end] for start, end in pairwise(used.offsets.to_pylist())]
