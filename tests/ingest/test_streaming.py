import gzip
import json

from hypothesis import given
from hypothesis import strategies as st

from legomem_core import Bank
from legomem_core.bank.intake.importing import import_paths
from legomem_core.ingest import spool
from legomem_core.ingest.files import json_values
from legomem_core.ingest.files.sources import Source
from legomem_core.ingest.read import read_sources
from tests.ingest.logs import lines, read, refusal, zipped
from tests.ingest.shapes import Story, claude_code, genai, openai_messages
from tests.samples import RUNS, filled, logged_run

TEXT = lines(*RUNS).decode()


@given(st.integers(1, 900), st.integers(0, len(TEXT)), st.integers(0, 30))
def test_pieces_of_any_size_give_the_values_of_the_whole(size, hole, width):
    text = TEXT[:hole] + TEXT[hole + width :]
    whole, ahead = list(json_values.json_values(text)), json_values._AHEAD
    json_values._AHEAD = 64
    try:
        pieces = (text[at : at + size] for at in range(0, len(text), size))
        assert list(json_values.json_values(pieces)) == whole
    finally:
        json_values._AHEAD = ahead


def test_the_first_run_comes_before_a_large_file_is_read():
    data = lines(logged_run("Nap", ("a", "nap", {}, "z" * 100_000))) * 100
    seen = []
    next(read_sources([Source.of("log", data)], lambda done, total: seen.append(done / total)))
    assert 0 < max(seen) < 0.5


def test_runs_in_pieces_may_wait_on_disk(monkeypatch):
    data = lines(*claude_code(Story(wet="\ud800")), *genai(Story()))
    held = [run.trajectory for run in read(data)[0]]
    monkeypatch.setattr(spool, "_IN_MEMORY", 500)
    assert len(held) == 2 and [run.trajectory for run in read(data)[0]] == held


def test_a_bare_list_of_messages_is_a_run_and_a_cut_one_is_none():
    chats = [openai_messages(Story(task=task)) for task in ("One", "Two", "Three")]
    assert len(read(json.dumps(chats).encode())[0]) == 3
    assert len(read(lines(*chats[0]))[0]) == 1
    assert read(json.dumps(chats[0], indent=1).replace('"system",', '"system"').encode())[0] == []
    rows = lines(*chats).splitlines()
    for length in (200, rows[1].index(b"}, ") + 2, len(rows[1]) - 1):
        runs, problems = read(b"\n".join([rows[0], rows[1][:length], rows[2]]))
        assert sorted(run.trajectory.task for run in runs) == ["One", "Three"]
        assert [p.where[:6] for p in problems if p.refused] == ["line 2"]


def test_archives_beyond_the_limits_are_refused():
    bomb = zipped({f"{number}.json": " " * 12 * 2**20 for number in range(4)})
    assert "expands more than 500 times" in read(bomb)[1][-1].message
    assert "archive in an archive" in refusal(zipped({"a.zip": zipped({"a.json": TEXT})}))
    assert "holds no JSON" in refusal(zipped({"a.txt": "Notes"}))
    assert "not a text file" in refusal(b"\x89PNG" + bytes(range(128, 192)))


def test_a_packed_export_is_restored_and_its_preview_says_what_it_is(tmp_path):
    units = filled(bank := Bank.open(tmp_path / "old"), tmp_path, RUNS[:2])
    bank.export(tmp_path / "bank.jsonl")
    packed = tmp_path / "packed.zip"
    packed.write_bytes(zipped({"b.gz": gzip.compress((tmp_path / "bank.jsonl").read_bytes())}))
    assert "An export of a bank" in str(import_paths(None, [packed]).exports)
    new = Bank.open(tmp_path / "new")
    assert new.import_logs(packed).problems == []
    assert new.units() == sorted(units, key=lambda unit: unit.id)
