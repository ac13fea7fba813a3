import pytest

from legomem_core.atlas.word_vectors import word_vectors
from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.map_keeper import WORDS, Keeper
from legomem_core.bank.upkeep.purge import plan_purge, purge
from legomem_core.records.base import now
from legomem_core.records.errors import EmbedderUnavailableError
from legomem_core.store.documents import Document
from tests.samples import unit

TASKS = [
    f"{task} {when}"
    for task in ("Book a meeting room", "Archive the paid invoices", "Restart the build server")
    for when in ("now", "soon", "later", "tonight", "quickly")
]


class Words:
    name = "shared words"
    reachable = True

    def embed(self, texts):
        if not self.reachable:
            raise EmbedderUnavailableError("It is not downloaded.")
        return word_vectors(texts)


@pytest.fixture
def bank(tmp_path):
    bank = Bank.open(tmp_path / "bank", embedder=Words())
    add(bank, *(unit(f"u-{n}", task) for n, task in enumerate(TASKS)))
    return bank


def add(bank, *units):
    bank.curation.save(units, "write")


def places(atlas):
    return {p.id: tuple(place) for p, place in zip(atlas.points, atlas.places, strict=True)}


def edit(bank, unit_id, **changes):
    head = bank.store.head(unit_id)
    bank.edit(head.unit.model_copy(update=changes), base=head.id)


@pytest.mark.parametrize("level", ["task", "subtask"])
def test_a_bank_grows_from_nothing(tmp_path, level):
    bank = Bank.open(tmp_path / "new", embedder=Words())
    keeper = Keeper(bank, level)
    for count in range(5):
        atlas = keeper.update()
        assert len(set(places(atlas).values())) == count
        assert len(atlas.outliers[0]) + len(atlas.near_duplicates(0.95)) <= count
        add(bank, unit(f"u-{count}", TASKS[3 * count]))


def test_points_keep_their_places_through_edits_additions_the_bin_and_a_restart(bank):
    keeper = Keeper(bank, "task")
    before = places(keeper.update())
    edit(bank, "u-0", task="Water the plants")
    bank.delete("u-1")
    add(bank, unit("u-new", "Restart the build server again"))
    assert keeper.current() is None
    atlas = keeper.update()
    assert "u-1" not in atlas.row_of
    assert atlas.points[atlas.row_of["u-0"]].text == "Water the plants"
    assert atlas.clusters[atlas.row_of["u-new"]] == atlas.clusters[atlas.row_of["u-14"]]
    assert atlas.unsettled == 2

    bank.restore("u-1")
    assert places(Keeper(bank, "task").update()) == before | places(atlas)
    assert keeper.update(redraw=True).unsettled == 0


def test_a_large_import_gets_room_of_its_own(bank):
    keeper = Keeper(bank, "task")
    keeper.update()
    add(bank, *(unit(f"u-plants-{n}", f"Water the plants {'x' * n}") for n in range(10)))
    assert "Water the plants" in keeper.update().labels.values()


def test_an_edited_subtask_shows_its_new_text_and_a_withdrawn_one_is_gone(bank):
    keeper = Keeper(bank, "subtask")
    keeper.update()
    [subtask] = bank.store.head("u-0").unit.subtasks
    edit(bank, "u-0", subtasks=[subtask.model_copy(update={"description": "cancel room"})])
    bank.reject("u-1.1", "u-2")
    texts = {point.id: point.text for point in keeper.update().points}
    assert texts["u-0.1"] == "cancel room"
    assert not {"u-1.1", "u-2.1"} & texts.keys()


def test_duplicates_agree_in_their_ending_and_an_approved_one_leads(bank):
    add(
        bank,
        unit("u-twin", TASKS[0], "approved"),
        unit("u-refusal", TASKS[0], resolution="declined"),
        unit("u-gone", TASKS[0], "rejected"),
    )
    atlas = Keeper(bank, "task").update()
    groups = [[atlas.points[row].id for row in rows] for rows in atlas.near_duplicates(1.0)]
    assert groups == [["u-twin", "u-0"]]


def test_without_the_embedder_words_stand_in_and_the_real_layout_survives(bank):
    before = places(Keeper(bank, "task").update())
    add(bank, unit("u-new", "Water the plants"))
    bank.search.embedder.reachable = False
    keeper = Keeper(bank, "task")
    atlas = keeper.update()
    assert (atlas.layout.space, keeper.why_words) == (WORDS, "It is not downloaded.")
    assert atlas.place_of(keeper.vector_of("water plants", atlas)).shape == (2,)
    bank.search.embedder.reachable = True
    assert before.items() < places(keeper.update()).items()


def test_the_layout_holds_no_text_and_no_purged_id(bank):
    keeper = Keeper(bank, "task")
    keeper.update()
    purge(bank.store, bank.search, plan_purge(bank.store, ["u-14"]), "me")
    add(bank, unit("u-new", TASKS[0]))
    keeper.update()
    [body] = (layout.to_json() for layout in bank.store.documents.layouts.all().values())
    assert "u-13" in body
    assert "u-14" not in body
    assert "invoices" not in body


def test_a_damaged_layout_is_drawn_again(bank):
    bank.store.documents.adopt([Document("layout", "task", now(), '{"spots": 1}')])
    assert len(Keeper(bank, "task").update().points) == len(TASKS)


def test_unrelated_tasks_are_far_apart_although_the_embedder_gives_them_a_high_cosine(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    tasks = ["Book a room", "Book a meeting room", "Defrost the freezer"]
    room, alike, unrelated = bank.search.vectors(tasks)
    assert room @ unrelated < 0.3 < 0.6 < room @ alike
