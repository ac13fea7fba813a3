"""Success on OfficeBench as the LEGOMem paper reports it (arXiv 2510.04851), in per cent."""

NOTE = (
    "The authors' figures, on their 152 test tasks with 3 seeds and memory of single runs. "
    "They were not measured here, and say nothing of this study or this bank."
)
TEAMS = ("GPT-4o", "GPT-4o leading GPT-4o-mini", "GPT-4o-mini")
SUCCESS: dict[str, tuple[float | None, ...]] = {
    "none": (45.83, 35.31, 24.78),
    "synapse": (58.11, 46.49, 32.24),
    "awm": (48.03, 37.50, 26.97),
    "vanilla": (58.44, 48.03, 38.16),
    "dynamic": (57.12, 47.59, 37.72),
    "query-rewrite": (55.26, 50.22, 36.40),
    "planning": (53.51, 44.96, None),
    "orchestrator-only": (53.29, 47.59, None),
    "agents-only": (49.78, 35.31, None),
}
