"""One run of a study beside the baseline's run of the same task."""

from legomem_core.records.runs.run import LONE
from legomem_core.study.attribution.reruns import comparison_in, pair_of
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.run_labels import model_names
from legomem_core.ui.compare.details import show_details
from legomem_core.ui.compare.sides import show_sides
from legomem_core.ui.links import page_link
from legomem_core.ui.studies.running import ask_for_clone


def show_pair(name: str, folder: Folder, run_id: str) -> None:
    page_link("studies", f"Back to {name}", ":material/arrow_back:", study=name)
    pair = pair_of(folder, run_id)
    comparison, line = comparison_in(folder, pair), pair[1]
    run, agent = comparison.runs[-1], comparison.setup.agent
    who = "the lone agent on " * (agent == LONE) + model_names(agent, run.model, run.agent_model)
    caption = f"{line.task}, seed {line.seed}, run by {who}. Memory: {comparison.memory_source}."
    show_sides(comparison, "Recorded in a study", caption, by_arm=True)
    clone = ask_for_clone(comparison.setup.suite) if comparison.is_regression else None
    show_details(comparison, (folder, line.team), clone)
