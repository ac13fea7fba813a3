from legomem_core.records.runs.run import Run
from legomem_core.records.trajectory import Event
from legomem_core.study.compare.divergence import divergence


def run(*events, ending="answered"):
    return Run(id="r", task="t", model="m", agent_model="m", events=list(events), ending=ending)


def ask(agent, text=""):
    return Event(kind="delegation", role="orchestrator", to=agent, text=text)


def call(**arguments):
    return Event(kind="call", role="email", tool="search_emails", arguments=arguments)


MEMORY = Event(kind="memory", role="orchestrator", text="…")


def test_wording_memory_and_empty_arguments_are_no_divergence():
    first = run(ask("email", "Find it"), call(words="Ana", folder=""))
    second = run(MEMORY, ask("email", "Look for it"), call(words="ana"))
    assert divergence(first, second) is None


def test_the_first_other_argument_is_marked_in_each_run():
    first = run(ask("email"), call(words="Ana"), ask("word"))
    second = run(MEMORY, ask("email"), call(words="Ben"), ask("pdf"))
    left, right = divergence(first, second)
    assert (left.event, right.event) == (1, 2)
    assert right.text == 'calls search_emails {"words":"Ben"}'


def test_a_run_that_is_behind_has_parted_only_once_it_has_ended():
    ahead = run(ask("email"), call())
    assert divergence(ahead, run(ask("email"), ending="running")) is None
    left, right = divergence(ahead, run(ask("email"), ending="step limit"))
    assert (left.event, right.event, right.text) == (1, None, "ends (step limit)")
