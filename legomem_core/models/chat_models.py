"""The chat model for a job, as the settings have it."""

from functools import lru_cache

from legomem_core.models.endpoint import Endpoint
from legomem_core.models.local.model import LocalModel
from legomem_core.models.local.model_file import model_file
from legomem_core.models.openai_chat import OpenAIChat
from legomem_core.models.settings import Job, endpoint_for, endpoint_on
from legomem_core.records.errors import ModelError
from legomem_core.records.protocols import ChatModel
from legomem_core.records.read_only import is_read_only, refuse_if_read_only


def chat_model(job: Job) -> ChatModel | None:
    """None when no server is chosen and the local model is not prepared. Loads nothing."""
    if is_read_only():
        return None
    if endpoint := endpoint_for(job):
        return _on_server(endpoint)
    file = model_file()
    return LocalModel(file) if file else None


def require_chat_model(job: Job) -> ChatModel:
    refuse_if_read_only()
    model = chat_model(job)
    if model is None:
        raise ModelError(
            f"No chat model is set up for the {job}. "
            "Run `legomem prepare` for the local one, or choose a server in Settings."
        )
    return model


def require_local_model() -> ChatModel:
    refuse_if_read_only()
    file = model_file()
    if file is None:
        raise ModelError("The local model is not downloaded yet. Run `legomem prepare`.")
    return LocalModel(file)


def model_on(url: str, model: str) -> ChatModel:
    refuse_if_read_only()
    return _on_server(endpoint_on(url, model))


def is_local(model: ChatModel) -> bool:
    """Whether this is the embedded model, which is slow and answers one request at a time."""
    return isinstance(model, LocalModel)


@lru_cache(maxsize=8)
def _on_server(endpoint: Endpoint) -> OpenAIChat:
    """Kept, with its connections and what it learnt about the server."""
    return OpenAIChat(endpoint)
