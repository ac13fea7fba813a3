"""Skills as folders that coding agents load."""

from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from skills_ref import read_properties, validate

from legomem_core import LegomemError
from legomem_core.bank.exchange.agent_skills import skill_files, write_folder
from legomem_core.records.unit import Unit
from tests.help_desk import distilled, help_desk, skill_with


def test_each_approved_skill_is_a_valid_folder_with_its_pitfalls_and_rules(tmp_path):
    bank, folder = distilled(tmp_path), tmp_path / "skills"
    bank.approve(bank.add_rule("Mask the saddle first.", tool="paint_frame"))
    bank.export(folder, "skills")
    names = ["cancel-the-order", "call-paint-frame", "send-a-reminder"]
    assert {skill.name: validate(skill) for skill in folder.iterdir()} == {n: [] for n in names}
    text = (folder / "call-paint-frame" / "SKILL.md").read_text("utf-8")
    assert "(4 of 4 runs)" in text and "Colour not valid" in text and "Mask the saddle" in text
    assert "saddle" not in (folder / "cancel-the-order" / "SKILL.md").read_text("utf-8")
    bank.export(tmp_path / "skills.zip")
    with ZipFile(tmp_path / "skills.zip") as archive:
        assert archive.read("call-paint-frame/SKILL.md").decode() == text


def test_exporting_again_removes_a_withdrawn_skill_and_nothing_of_the_users(tmp_path):
    bank, folder = distilled(tmp_path), tmp_path / "skills"
    bank.export(folder, "skills")
    (folder / "mine").mkdir()
    (folder / "mine" / "SKILL.md").write_text("Mine")
    bank.reject(skill_with(bank, "paint_frame").id)
    bank.export(folder, "skills")
    assert {s.name for s in folder.iterdir()} == {"cancel-the-order", "send-a-reminder", "mine"}
    (folder / "send-a-reminder" / "SKILL.md").write_text("Mine too")
    with pytest.raises(LegomemError, match="not written by legomem"):
        bank.export(folder, "skills")
    assert (folder / "send-a-reminder" / "SKILL.md").read_text() == "Mine too"


def test_a_bank_without_approved_skills_says_so(tmp_path):
    with pytest.raises(LegomemError, match="no approved skill"):
        help_desk(tmp_path).export(tmp_path / "skills", "skills")


TEXTS = st.text(st.sampled_from([*"ab -:\"'#\n\\é注{😀", "\x85"]), min_size=1, max_size=90).filter(
    str.strip
)


@given(st.lists(TEXTS, min_size=1, max_size=3), TEXTS)
def test_any_titles_give_valid_skills(tmp_path_factory, titles, when):
    folder = tmp_path_factory.mktemp("skills")
    skills = [Unit(id=f"skill-{n}", task=title, when=when) for n, title in enumerate(titles * 2)]
    write_folder(folder, skill_files(skills, []))
    assert [validate(skill) for skill in folder.iterdir()] == [[]] * len(skills)
    ids = {read_properties(skill).metadata["legomem-id"] for skill in folder.iterdir()}
    assert ids == {skill.id for skill in skills}
