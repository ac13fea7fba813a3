"""The retrievers: what each matches on, and its own floor and diversity."""

from dataclasses import dataclass

from legomem_core.records.recall import RetrieverName


@dataclass(frozen=True)
class Method:
    label: str
    summary: str
    dense: bool = True
    words: bool = False
    masked: bool = False
    reranks: bool = False
    floor: float = 0
    diversity: float = 0


METHODS: dict[RetrieverName, Method] = {
    "default": Method(
        "Default",
        "Matches what is to be done: meaning and words, with names, dates and numbers masked.",
        words=True,
        masked=True,
        floor=0.23,
        diversity=0.1,
    ),
    "dense": Method("Plain dense", "The paper's search: the cosine of the texts as written."),
    "words": Method(
        "Words only",
        "TF-IDF over masked words and pairs. Needs no embedder.",
        dense=False,
        words=True,
        masked=True,
        floor=0.03,
        diversity=0.1,
    ),
    "reranked": Method(
        "Reranked",
        "The default, with its best candidates read again by a cross-encoder. Slower.",
        reranks=True,
        words=True,
        masked=True,
        floor=0.23,
        diversity=0.1,
    ),
    "synapse": Method(
        "Synapse (baseline)", "Raw trajectories of similar tasks, for the orchestrator and agents."
    ),
    "awm": Method(
        "AWM (baseline)", "Units are clustered, and the nearest clusters' workflows are given."
    ),
    "random": Method("Random (control)", "Units drawn by lot, whatever the task.", dense=False),
}
