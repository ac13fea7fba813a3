from datetime import date, time
from io import BytesIO

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from legomem_core.office.catalog import TYPED_TASK_SEED, load_task, typed_task
from legomem_core.office.environment import ROLES, Office
from legomem_core.office.mentions import mentions, says_only
from legomem_core.office.scene import Scene

STOCK = "data/supplies/stock.xlsx"


@pytest.fixture
def office():
    with Office(typed_task("Anything")) as office:
        yield office


@pytest.fixture
def scene():
    return Scene(TYPED_TASK_SEED)


def use(office, role, tool, **arguments):
    result = office.call(role, tool, arguments)
    assert not result.error, result.text
    return result.text


def refusal(office, role, tool, **arguments):
    before = office.changes()
    result = office.call(role, tool, arguments)
    assert result.error, result.text
    assert str(office.workspace.root) not in result.text
    assert office.changes() == before
    return result.text


def test_a_model_may_write_a_row_a_cell_or_an_id_as_a_number(office):
    fields = {
        tool.name: tool.parameters["properties"] for role in office.roles for tool in role.tools
    }
    cell = fields["set_cell"]
    figures = cell["row"], cell["value"], fields["add_row"]["values"]["items"]
    assert all("number" in field["type"] for field in (*figures, fields["read_email"]["id"]))
    assert cell["file"] == {"type": "string"}
    use(office, "excel", "set_cell", file=STOCK, row=2, column="B", value=71.5)
    use(office, "excel", "add_row", file=STOCK, values=["Glue", 8])
    sheet = use(office, "excel", "read_sheet", file=STOCK)
    assert "| 71.5" in sheet.splitlines()[1] and sheet.endswith("Glue | 8")
    assert use(office, "email", "read_email", id=1) == use(office, "email", "read_email", id="1")


def test_no_path_leads_out_of_the_workspace(office, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("top secret")
    data = office.workspace.root / "data"
    (data / "link.txt").symlink_to(secret)
    (data / "door").symlink_to(tmp_path)
    climb = "../" * len(data.parts) + str(secret).lstrip("/")
    for path in (climb, climb.replace("/", "\\"), str(secret), "link.txt", "door/secret.txt"):
        assert "top secret" not in refusal(office, "system", "read_text", file=path)
        refusal(office, "system", "delete_file", file=path)
        refusal(office, "system", "copy_file", file="rules.txt", to=path)
        refusal(office, "system", "move_file", file="rules.txt", to=path)
    refusal(office, "word", "create_document", file="door/new.docx", text="x")
    refusal(office, "excel", "create_sheet", file="../new.xlsx", headings=["x"])
    assert "secret" not in use(office, "system", "list_files")
    assert [path.name for path in tmp_path.iterdir()] == ["secret.txt"]
    assert secret.read_text() == "top secret"


@pytest.mark.parametrize(
    "subject", ["Hi\nBcc: ben", "Hi\rBcc: ben", "Hi\u2028x", "=?utf-8?q?a=0Ab?="]
)
def test_a_line_break_cannot_start_another_header(office, subject):
    refusal(office, "email", "send_email", to="Ana", subject=subject, body="x")
    refusal(office, "email", "send_email", to="Ana\nBcc: ben", subject="Hi", body="x")
    refusal(office, "email", "send_email", to="../Ana", subject="Hi", body="x")


def test_a_formula_stays_text_and_a_number_becomes_one(office):
    use(office, "excel", "add_row", file=STOCK, values=["=SUM(B2:B3)", "12"])
    use(office, "excel", "set_cell", file=STOCK, row="2", column="Count", value="=1+1")
    use(office, "excel", "set_cell", file=STOCK, row="3", column="Count", value="007")
    sheet = openpyxl.load_workbook(BytesIO(office.workspace.read(STOCK))).active
    cells = [(sheet[name].value, sheet[name].data_type) for name in ("A6", "B6", "B2", "B3")]
    assert cells == [("=SUM(B2:B3)", "s"), (12, "n"), ("=1+1", "s"), ("007", "s")]


@pytest.mark.parametrize(
    "name", ["supplies/stock.xlsx", "./Data/Supplies/STOCK.xlsx", "supplies\\stock"]
)
def test_a_file_is_found_without_its_prefix_case_or_suffix(office, name):
    assert use(office, "excel", "read_sheet", file=name).startswith("row 1: Item | Count")


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d 13:00", "%Y-%m-%dT13:00:00Z", "%A at 1pm", "%d %B 1 p.m.", "tomorrow 13:00"]
)
def test_a_time_is_read_in_any_usual_form(office, scene, form):
    start = scene.days[0].strftime(form)
    created = use(office, "calendar", "create_event", title="Nap", start=start, end="1:30 pm")
    assert created == f"Created Tue {scene.days[0]} 13:00-13:30 Nap"


def test_a_role_names_its_files_in_a_form_that_its_tools_take(office):
    excel = next(role for role in office.roles if role.name == "excel")
    assert f"{STOCK} (Item | Count)" in excel.holds
    names = [held.partition(" (")[0] for held in excel.holds.split(", ")]
    assert len({use(office, "excel", "read_sheet", file=name) for name in names}) == 5


def test_an_error_says_how_to_call_the_tool(office):
    assert STOCK in refusal(office, "excel", "read_sheet", file="stock.xlsx")
    assert "read_sheet(file)" in refusal(office, "excel", "read_sheet", path=STOCK)
    assert "read_sheet(file)" in refusal(office, "excel", "send_email")
    assert "Item | Count" in refusal(office, "excel", "add_row", file=STOCK, values=["Pens"])
    assert "Chloe" in refusal(office, "email", "send_email", to="boss", subject="a", body="b")
    assert "14:30" in refusal(office, "calendar", "create_event", title="a", start="Friday", end="")
    assert "calendar" in refusal(office, "shell", "run")


def test_a_weekday_with_another_days_date_is_refused(office, scene):
    start = f"Friday {scene.days[0]} 13:00"
    said = refusal(office, "calendar", "create_event", title="Nap", start=start, end="14:00")
    assert f"{scene.days[0]} is a Tuesday" in said


def test_of_two_events_with_one_title_the_date_chooses(office, scene):
    for start, end in (
        ("Tuesday 12:00", "12:30"),
        ("Friday 12:00", "12:30"),
        ("Friday 13:00", "14:00"),
    ):
        use(office, "calendar", "create_event", title="Nap", start=start, end=end)
    refusal(office, "calendar", "delete_event", title="nap")
    refusal(office, "calendar", "delete_event", title="nap", date="Friday")
    use(office, "calendar", "delete_event", title="nap", date="Tuesday")
    moved = use(
        office, "calendar", "move_event", title="nap", old_date="Friday 13:00", new_start="6pm"
    )
    assert moved == f"Moved to Fri {scene.days[3]} 18:00-19:00 Nap"


def test_nothing_is_overwritten_by_a_new_file(office):
    refusal(office, "word", "create_document", file="Team/Minutes", text="x")
    refusal(office, "excel", "create_sheet", file=STOCK, headings=["x"])
    refusal(office, "system", "move_file", file=STOCK, to="data/people/staff.xlsx")


def test_changes_say_what_happened(office, scene):
    item, count = next(iter(scene.stock.items()))
    use(office, "excel", "set_cell", file=STOCK, row=item, column="B", value=count)
    assert office.changes() == []
    use(office, "excel", "delete_row", file=STOCK, row=2)
    use(office, "system", "move_file", file="rules.txt", to="team")
    use(office, "word", "create_document", file="note", text="Grüße an Zoe")
    use(office, "word", "replace_text", file="note", old="Zoe", new="Zoë")
    use(office, "pdf", "export_pdf", file="note")
    assert [(c.kind, c.path, c.detail) for c in office.changes()] == [
        ("added", "data/note.docx", "Grüße an Zoë"),
        ("added", "data/note.pdf", "Grüße an Zoë"),
        ("removed", "data/rules.txt", "moved to data/team/rules.txt"),
        ("changed", STOCK, f"- {item} | {count}"),
        ("added", "data/team/rules.txt", "moved from data/rules.txt"),
    ]


def test_an_email_sent_twice_fails():
    task = load_task("tell-manager/0")
    sending = task.reference.delegations[-1].calls[0]
    with Office(task) as office:
        for passes in (True, False):
            use(office, "email", sending.tool, **sending.arguments)
            assert office.verdict("").passed == passes


@pytest.mark.parametrize(
    ("fact", "stated", "not_stated"),
    [
        (1204.5, ["$1,204.50.", "1204.5"], ["11204.50", "1204.55", "1204"]),
        (
            time(13),
            ["at 1 pm.", "1:00 PM", "13:00", "2026-03-05T13:00"],
            ["11 pm", "1 am", "13:30"],
        ),
        (date(2026, 3, 5), ["Thursday", "2026-03-05T13:00", "March 5th", "5 Mar"], ["15 March"]),
        ("Ana", ["ana's", "(Ana)"], ["banana", "Anabel"]),
    ],
)
def test_a_fact_counts_in_any_usual_form_and_no_other(fact, stated, not_stated):
    assert [text for text in stated + not_stated if mentions(text, fact)] == stated


def test_a_cell_holds_a_fact_in_any_usual_form():
    assert says_only("$18.5", 18.50) and says_only("5 March 2026", date(2026, 3, 5))
    assert not says_only("18.5 or 19", 18.50) and not says_only("Thursday", date(2026, 3, 5))


LIKELY = [
    "",
    "2",
    "Ana",
    "A",
    "Friday 9:00",
    "99:99",
    STOCK,
    "team/minutes",
    "rules.txt/x",
    "x" * 300,
]
TEXTS = st.sampled_from(LIKELY) | st.text(st.characters(), max_size=12)
VALUES = TEXTS | st.none() | st.integers() | st.lists(TEXTS, max_size=3)


@pytest.mark.parametrize("role", ROLES, ids=lambda role: role.name)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_no_call_raises_or_leaves_a_file_unreadable(office, role, data):
    tool = data.draw(st.sampled_from(role.tools))
    arguments = data.draw(
        st.fixed_dictionaries(dict.fromkeys(tool.parameters["properties"], VALUES))
    )
    before = office.workspace.files()
    result = office.call(role.name, tool.name, arguments)
    assert result.text and str(office.workspace.root) not in result.text
    assert office.describe()
    if result.error or not tool.changes_state:
        assert office.workspace.files() == before
