from legomem_core.checks.similarity import SimilarityIndex, signature
from legomem_core.extract.by_rules import extract_by_rules
from tests.extract.runs import UNIT, changed, run_of

TWIN = changed(UNIT, id="twin", task="Please cancel my lamp order today.")
OTHER = extract_by_rules(run_of(("book_room", {}, "ok"), task="Book a room for the audit"))


def index_of(*units):
    index = SimilarityIndex()
    for unit in units:
        index.put(signature(unit))
    return index


def test_near_duplicates_form_a_group_and_name_each_other():
    index = index_of(UNIT, OTHER, TWIN)
    assert index.group("twin") == [UNIT.id, "twin"]
    (flag,) = index.flags(UNIT.id)
    assert (flag.kind, flag.severity, flag.other_unit) == ("near-duplicate", "low", "twin")
    assert index.flags(OTHER.id) == []


def test_a_group_outlives_its_leader():
    index = index_of(UNIT, TWIN, changed(TWIN, id="third"))
    index.remove(UNIT.id)
    assert index.group("third") == ["twin", "third"]
    index.remove("twin")
    assert index.flags("third") == []


def test_a_dismissed_duplicate_is_not_flagged():
    assert index_of(UNIT, changed(TWIN, dismissed=["near-duplicate"])).flags("twin") == []


def refusing(state):
    looked = ("get_order", {"order": 71}, {"item": "lamp", "state": state})
    return extract_by_rules(run_of(looked, "I cannot cancel it.", task=UNIT.task))


def test_refusing_on_the_same_facts_is_a_contradiction():
    (flag,) = index_of(UNIT, refusing("pending")).flags(UNIT.id)
    assert (flag.kind, flag.other_unit) == ("contradiction", refusing("pending").id)
    assert "this unit carries out a request that the other refuses" in flag.message


def test_refusing_on_other_facts_is_neither_contradiction_nor_duplicate():
    assert index_of(UNIT, refusing("shipped")).flags(UNIT.id) == []


def test_opposite_rules_are_a_contradiction_that_quotes_both():
    rules = ["Gift wrap can be refunded.", "Gift wrap cannot be refunded."]
    index = index_of(changed(UNIT, reflections=rules[0]), changed(OTHER, reflections=rules[1]))
    (flag,) = index.flags(UNIT.id)
    assert (flag.kind, flag.quotes) == ("contradiction", rules)
