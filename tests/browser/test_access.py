from playwright.sync_api import expect

from legomem_core import Bank
from tests.browser.studio import running_app
from tests.chat_server import ChatServer
from tests.samples import filled

TOKEN = "correct-horse"


def test_a_visitor_signs_in_on_a_deep_link_and_a_read_only_app_changes_nothing(
    new_tab, home, tmp_path
):
    bank = Bank.open(tmp_path / "bank")
    unit = filled(bank, tmp_path)[0]
    mode = {"LEGOMEM_TOKEN": TOKEN, "LEGOMEM_READ_ONLY": "1"}
    with ChatServer([]) as server, running_app(home, server.env | mode, bank.folder) as address:
        tab = new_tab(address)
        page = tab.page
        assert page.goto(f"{address}/review?unit={unit.id}").status == 401
        page.get_by_label("Your name").fill("Zoë O'Neil")
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text(unit.task).first).to_be_visible()
        tab.settle()
        tab.click("Approve Shortcut")
        expect(page.get_by_text("This is a read-only demo").first).to_be_visible()
        tab.click("Bank:")
        expect(page.get_by_label("Your name, for the history")).to_have_value("Zoë O'Neil")
        tab.press("Escape")
        expect(page.get_by_test_id("stTopNavLink").filter(has_text="Settings")).to_have_count(0)
        tab.go("Compare")
        tab.click(page.get_by_role("radio", name="Run live"))
        expect(page.get_by_role("button", name="Run both")).to_be_disabled()
        assert str(tmp_path) not in page.content()
    assert (len(bank.history(unit.id)), server.requests) == (1, [])
