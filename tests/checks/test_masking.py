import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core import Bank
from legomem_core.checks.fixes import fix_all
from legomem_core.checks.masking import mask
from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.records.unit import Unit
from tests.extract.runs import SHOP, UNIT, changed, run_of, steps_of, with_step, with_steps
from tests.samples import logged_run, write_log

KEY = "sk-" + "made0up" * 4
RUN = run_of(
    (
        "get_customer",
        {"email": "zed@mail.example"},
        {"first_name": "Zed", "last_name": "Quarl", "desk": "ops@mail.example"},
    ),
    ("send_email", {"to": "ops@mail.example", "body": "Call Zed Quarl (zed@mail.example)"}, KEY),
    "QUARL will get a call.",
    task="Have ops call the owner of zed@mail.example",
)
EXPOSED = extract_by_rules(RUN)


def masked_text(text):
    return mask(changed(UNIT, answer=text), [SHOP]).answer


DETAILS = {
    "Write to ida@mail.example.": "Write to [EMAIL_1].",
    "My name is Ilse Vandermolen.": "My name is [NAME_1] [NAME_2].",
    "Ring +44 20 7946 0000 or (415) 555-0100.": "Ring [PHONE_1] or [PHONE_2].",
    "Paid with 4111 1111 1111 1111.": "Paid with [CARD_1].",
    "The card ending in 4242.": "The card ending in [CARD_1].",
    "Ship to 12 Mill Road, Flat 3.": "Ship to [ADDRESS_1].",
    "She was born on 14 March 1982.": "She was born on [BIRTH_DATE_1].",
    "The user id is ida_lund_77.": "The user id is [USER_ID_1].",
    "SSN 219-09-9999": "SSN [ID_1]",
    "The password is Tr0ub4dor&3x.": "The password is [SECRET_1].",
    "The token for the gate is a1b2c3d4.": "The token for the gate is [SECRET_1].",
    "See db://root:s3cret@db.example/main": "See db://root:[SECRET_1]@db.example/main",
    "Try qFzW7sDK4FrUMp48Y3tT3QDgAL47D1qX now": "Try [SECRET_1] now",
}


@pytest.mark.parametrize("text", DETAILS)
def test_a_detail_is_flagged_and_masked(text):
    (flag,) = check_unit(changed(UNIT, answer=text), [SHOP])
    assert flag.kind == ("secret" if "SECRET" in DETAILS[text] else "personal-data")
    assert masked_text(text) == DETAILS[text]


@pytest.mark.parametrize(
    "text",
    [
        "Order 1234567890 ships on 2031-04-05 at 10:30 for $1,299.00 from San Diego.",
        "The password is required. The token is missing.",
        "Commit 9fceb02d0ae598e95dc970b74767f19372d61af8 touches AbstractHttp2ConnectionHandler.",
        '{"file_id": "qFzW7sDK4FrUMp48Y3tT3QDgAL47D1qX"}',
    ],
)
def test_ordinary_values_are_left_alone(text):
    assert masked_text(text) == text


def test_personal_data_is_one_low_flag_and_a_secret_a_high_one():
    secret, personal = check_unit(EXPOSED, [RUN])
    assert (secret.kind, secret.severity, secret.quotes) == ("secret", "high", [KEY])
    assert (secret.subtask, secret.step) == (EXPOSED.subtasks[1].id, 0)
    assert RUN.events[secret.origin.event].text == KEY
    assert KEY not in secret.message + secret.key
    assert (personal.kind, personal.severity) == ("personal-data", "low")
    assert {"Zed", "Quarl", "zed@mail.example"} <= set(personal.quotes)


def test_one_value_has_one_placeholder_in_every_field():
    unit = mask(EXPOSED, [RUN])
    look_up, send = steps_of(unit)[:2]
    assert unit.task == "Have ops call the owner of [EMAIL_1]"
    assert look_up.arguments == {"email": "[EMAIL_1]"}
    assert send.arguments == {"to": "[EMAIL_2]", "body": "Call [NAME_1] [NAME_2] ([EMAIL_1])"}
    assert (send.observation, unit.answer) == ("[SECRET_1]", "[NAME_2] will get a call.")


def test_masked_values_pass_the_checks_and_a_change_beside_them_does_not():
    unit = mask(EXPOSED, [RUN])
    assert check_unit(unit, [RUN]) == []
    arguments = {"to": "[EMAIL_2]", "body": "Sue [NAME_1] [NAME_2] ([EMAIL_1])"}
    (flag,) = check_unit(with_step((1, 0), unit, arguments=arguments), [RUN])
    assert flag.kind == "changed-argument"


def test_masking_secrets_leaves_personal_data():
    unit = fix_all(EXPOSED, "secret", [RUN])
    assert KEY not in unit.to_json() and "zed@mail.example" in unit.task
    assert fix_all(EXPOSED, "personal-data", [RUN]) == mask(EXPOSED, [RUN])


def test_a_step_put_back_into_a_masked_unit_gets_the_same_placeholders():
    unit = mask(EXPOSED, [RUN])
    assert fix_all(with_steps((1, 0), unit=unit), "missing-change", [RUN]) == unit


@given(st.lists(st.sampled_from([*DETAILS, "Ilse", "[NAME_1]", "x" * 390]), min_size=1, max_size=4))
def test_masking_leaves_no_flag_and_masking_again_changes_nothing(pieces):
    text = " ".join(pieces)
    run = run_of(("get_note", {}, text), ("save_note", {"text": text}, "ok"), task="Copy the note")
    unit = mask(extract_by_rules(run), [run])
    assert check_unit(unit, [run]) == []
    assert mask(unit, [run]) == unit


def test_extraction_can_mask(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    run = logged_run("Mail ida@mail.example", ("mail", "send", {"to": "ida@mail.example"}, "ok"))
    bank.import_logs(write_log(tmp_path / "runs.jsonl", [run]))
    bank.extract(mask=True)
    (unit,) = bank.units()
    assert unit.task == "Mail [EMAIL_1]" and "ida@" not in unit.to_json()


def test_a_placeholder_in_the_context_is_not_given_to_another_value():
    made = Unit(id="u-1", task="Write to ida@example.org", context="For [EMAIL_1]")
    assert mask(made, []).task == "Write to [EMAIL_2]"
