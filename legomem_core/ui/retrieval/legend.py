"""What the words and the figures of a result mean, and what became of the task in the search."""

from collections.abc import Iterable
from difflib import SequenceMatcher

import streamlit as st

from legomem_core.records.recall import Hit, Recall
from legomem_core.records.strings import one_line
from legomem_core.retrieve.ranking.methods import METHODS
from legomem_core.text.particulars import LONGEST, mask
from legomem_core.ui.retrieval.hits import PART_NAMES

_MEMORY = {
    "Unit": "What was learnt from one run that succeeded: its task, and the steps that worked.",
    "Skill": "A unit made from many runs that did the same. It is found by any of their requests.",
    "Pitfall, rule": "A known mistake with a tool, and a curator's instruction. Neither has a"
    " score: each comes with its tool or its role.",
}
_TEAM = {
    "Orchestrator": "The role that plans, and hands each subtask to an agent. It gets whole units.",
    "Agent": "A role with tools, such as calendar. It gets subtasks: its own part of past runs.",
    "Variant": "A way of choosing the agents' subtasks. The LEGOMem paper has these three.",
}
_PARTS = {
    "cosine": "How near the embeddings of the two texts are.",
    "meaning": "How near the embeddings of the two texts are: their cosine, rescaled so that"
    " unrelated texts get 0.",
    "words": "How many words and pairs of words they share (TF-IDF). A strong match outweighs"
    " the meaning. Shared words are highlighted.",
    "outline": "Whether both ask for the same sort of action, conditions and values. Less than 1"
    " lowers the score.",
    "topic": "Shared topic words, for a language that the embedder does not know.",
    "reranker": "What a second model makes of the two texts when it reads them together.",
}
_NAMED = 5


def legend(recall: Recall, hits: Iterable[Hit], *, lone: bool) -> None:
    """It explains only those parts of a score that `hits` have."""
    shown = {name for hit in hits for name in PART_NAMES if getattr(hit.parts, name) is not None}
    shown -= {"cosine"} if "meaning" in shown else set()
    parts = {PART_NAMES[name].capitalize(): text for name, text in _PARTS.items() if name in shown}
    score = {"Score": "How well a unit fits what was searched for. It is made of these parts:"}
    tokens = {"Tokens": "An estimate of the room that a text takes in the prompt."}
    terms = _MEMORY | ({} if lone else _TEAM) | (score | parts if parts else {}) | tokens
    with st.popover("Legend", icon=":material/help:", type="tertiary"):
        rows = "".join(f"<dt>{term}</dt><dd>{text}</dd>" for term, text in terms.items())
        st.html(f'<dl class="lens-legend">{rows}</dl>')


def about_scores(recall: Recall) -> str:
    options = recall.options
    if options.retriever == "random":
        return "A score is a lot, and says nothing about the task."
    fell_back = any(note.startswith("Searched by words only") for note in recall.notes)
    method = METHODS["words" if fell_back else options.retriever]
    floor = method.floor if options.floor is None else options.floor
    cut = f" A unit under the floor, {floor:g}, is not given." * bool(floor)
    return f"A score runs from 0 (unrelated) to 1 (the same text).{cut}"


def how_it_was_searched(task: str, searched_as: str) -> str:
    """Names the very words that the search passed over or reworded. Empty when there are none."""
    if task == searched_as:
        return ""
    masked = mask(task)
    ignored = [f"“{old}”" for old, _ in _replaced(task, masked)]
    reworded = [f"“{old}” as “{new}”" for old, new in _replaced(masked, searched_as) if new]
    clauses = [f"ignores {_listed(ignored)}"] * bool(ignored)
    clauses += [f"reads {_listed(reworded)}"] * bool(reworded)
    return f"The search {', and '.join(clauses)}." if clauses else ""


def _replaced(before: str, after: str) -> list[tuple[str, str]]:
    old, new = ([w.strip(".,;:?!") for w in text[:LONGEST].split()] for text in (before, after))
    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    pairs = (
        (one_line(" ".join(old[i:j]), 40), one_line(" ".join(new[k:m]), 40))
        for kind, i, j, k, m in edits
        if kind != "equal"
    )
    return [pair for pair in dict.fromkeys(pairs) if pair[0]]


def _listed(items: list[str]) -> str:
    if len(items) > _NAMED:
        items = [*items[: _NAMED - 1], f"{len(items) - _NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
