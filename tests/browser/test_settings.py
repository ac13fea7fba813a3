import json

from playwright.sync_api import expect

from legomem_core.bank.bank import Bank
from legomem_core.models.local.prepare import WEIGHTS_REPOSITORY
from tests.browser.studio import running_app
from tests.chat_server import ChatServer, Failure
from tests.hub_server import EMBEDDER, HubServer, tiny_model

KEY = "a-key-that-is-secret"


def test_models_and_banks_are_set_up_from_the_page(home, tmp_path, new_tab):
    files = EMBEDDER | {f"{WEIGHTS_REPOSITORY}/{n}": data for n, data in tiny_model().items()}
    with (
        HubServer(files, tmp_path) as hub,
        ChatServer([Failure(401, f"Bad key {KEY}"), {"ready": True}]) as server,
        running_app(home, hub.env) as address,
    ):
        tab = new_tab(address)
        page = tab.open("settings")
        expect(page.get_by_text("none yet")).to_have_count(4)
        assert hub.gets == []
        tab.click("Download the local model")
        expect(page.get_by_text("SmolLM3-3B, local")).to_have_count(4)

        tab.click(page.get_by_role("radio", name="Another server"))
        tab.click("Save")
        expect(page.get_by_text("not an http or https URL")).to_be_visible()
        for label, text in (("URL", server.url), ("Model", "small"), ("API key", KEY)):
            tab.fill(label, text)
        tab.click("Test connection")
        expect(page.get_by_text("answered 401: Bad key [key]")).to_be_visible()
        tab.click("Save")
        expect(page.get_by_text("small at 127.0.0.1")).to_have_count(4)
        assert json.loads((home / "models.json").read_text())["keys"] == {server.url: KEY}

        page = tab.open("settings")
        tab.click("Test connection")
        expect(page.get_by_text("small answered with valid JSON")).to_be_visible()
        assert server.requests[-1].headers["Authorization"] == f"Bearer {KEY}"
        assert page.get_by_role("textbox", name="API key").input_value() == ""

        demo = Bank.open()
        approved = demo.units("approved")
        demo.reject(approved[0].id)
        tab.click("Reset demo")
        tab.click("Reset", exact=True)
        expect(page.get_by_text("The demo is as it was shipped")).to_be_visible()
        assert demo.units("approved") == approved

        with page.expect_download() as download:
            tab.click("Whole bank")
        assert download.value.suggested_filename == "demo.jsonl"
        demo.export(tmp_path / "demo.jsonl")
        assert download.value.path().read_bytes() == (tmp_path / "demo.jsonl").read_bytes()

        tab.fill("New bank", "support")
        tab.click("Create")
        expect(page.get_by_role("button", name="Bank: support")).to_be_visible()
