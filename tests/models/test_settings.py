import subprocess
import sys

import pytest

from legomem_core.models.chat_models import chat_model, require_chat_model
from legomem_core.models.endpoint import checked_url
from legomem_core.models.settings import (
    JOBS,
    endpoint_for,
    load_settings,
    save_settings,
    settings_file,
)
from legomem_core.records.errors import LegomemError, ModelError

ONE, TWO = "http://127.0.0.1:9001/v1", "http://127.0.0.1:9002/v1"


@pytest.fixture(autouse=True)
def no_local_model(tmp_path, monkeypatch):
    monkeypatch.setenv("LEGOMEM_MODELS", str(tmp_path / "models"))


def choose(jobs, *typed):
    settings = load_settings()
    save_settings(settings.choosing(jobs, settings.entered(*typed) if typed else None))


def test_with_nothing_set_up_there_is_no_model_even_with_an_openai_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    assert chat_model("agents") is None
    with pytest.raises(ModelError, match="legomem prepare"):
        require_chat_model("agents")


def test_each_job_has_its_own_model_in_a_file_for_the_user_alone():
    choose(JOBS, ONE, "small", "secret")
    choose(("curator",), ONE, "large")
    assert [chat_model(job).name for job in JOBS] == ["small", "small", "large", "small"]
    assert endpoint_for("curator").key == "secret"
    assert settings_file().stat().st_mode & 0o777 == 0o600
    assert "secret" not in repr(load_settings()) + repr(endpoint_for("curator"))


def test_a_saved_key_goes_only_to_its_url(monkeypatch):
    choose(JOBS, ONE, "small", "secret")
    choose(("agents",), TWO, "small")
    assert endpoint_for("agents").key == ""
    monkeypatch.setenv("LEGOMEM_CHAT_MODEL", "other")
    for url, key in ((TWO, ""), (f"{ONE}/", "secret")):
        monkeypatch.setenv("LEGOMEM_CHAT_URL", url)
        assert (endpoint_for("curator").model, endpoint_for("curator").key) == ("other", key)


def test_the_environments_key_goes_only_to_the_environments_url(monkeypatch):
    choose(JOBS, ONE, "small")
    monkeypatch.setenv("LEGOMEM_CHAT_KEY", "secret")
    assert endpoint_for("agents").key == ""


def test_a_key_that_no_job_uses_is_forgotten():
    choose(JOBS, ONE, "small", "secret")
    choose(JOBS)
    assert "secret" not in settings_file().read_text()


@pytest.mark.parametrize(
    "typed",
    [
        ("localhost:11434", "m"),
        ("", "m"),
        ("http://127.0.0.1:port/v1", "m"),
        ("http://me:secret@127.0.0.1/v1", "m"),
        ("http://127.0.0.1/v1?key=secret", "m"),
        (ONE, " "),
        (ONE, "m", "secret\nmore"),
    ],
)
def test_bad_entries_are_refused_without_being_quoted(typed):
    with pytest.raises(LegomemError) as caught:
        load_settings().entered(*typed)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("typed", [" http://127.0.0.1:9001 ", f"{ONE}/chat/completions"])
def test_common_spellings_of_a_url_are_understood(typed):
    assert checked_url(typed) == ONE


def test_a_broken_file_is_named_and_not_quoted():
    choose(JOBS, ONE, "small", "secret")
    settings_file().write_text(settings_file().read_text()[:-4])
    with pytest.raises(LegomemError, match=r"models\.json") as caught:
        chat_model("agents")
    assert "secret" not in str(caught.value)


def test_asking_for_a_model_loads_no_client():
    choose(JOBS, ONE, "small")
    script = (
        "import sys; from legomem_core.models.chat_models import chat_model;"
        "print(chat_model('agents').name, {'openai', 'xllamacpp', 'gguf'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "small set()\n"
