"""Requests to an OpenAI-compatible server. A key leaves the process here and nowhere else.

Importing the client takes a second, so this module is imported when the first request is made.
"""

import json
import os
import time
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from legomem_core.models.dialect import RefusedError
from legomem_core.models.endpoint import OPENAI_URL, Endpoint
from legomem_core.records.errors import ModelError
from legomem_core.records.strings import one_line

_CONNECT_TIMEOUT = 5.0
_TIMEOUTS_FOR_A_WHOLE_ANSWER = 5  # a gateway sends spaces while a slow model works
_MOST_MEGABYTES = 32
_ADVICE = {
    **dict.fromkeys(range(300, 400), "A redirect is not followed: enter the URL that it leads to."),
    401: "Check the API key.",
    403: "Check the API key.",
    404: "Check the model's name, and that the URL ends in /v1.",
    429: "It is busy, or the account is out of quota.",
}


class Connection:
    def __init__(self, endpoint: Endpoint, timeout: float, retries: int) -> None:
        self._endpoint, self._timeout, self._tries = endpoint, timeout, retries + 1
        key = endpoint.key_to_send or "none"
        headers: dict[str, Any] = {}
        if endpoint.url != OPENAI_URL:
            headers = dict.fromkeys(_ambient_headers(), openai.omit)
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=key,
            default_headers=headers | {"Authorization": f"Bearer {key}"},
            timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_TIMEOUT)),
            max_retries=retries,
            http_client=_BoundedClient(endpoint, timeout * _TIMEOUTS_FOR_A_WHOLE_ANSWER),
        )

    def post(self, path: str, body: dict[str, Any]) -> str:
        """The text of the answer. The request is repeated on 429, 5xx and silence."""
        server = self._endpoint.label
        # `from None` throughout: the client's own errors quote the server, which may quote the key.
        try:
            response = self._client.post(path, body=body, cast_to=httpx2.Response)
        except openai.APITimeoutError:
            raise ModelError(
                f"{server} gave no answer within {self._timeout:g} s (tries: {self._tries})."
            ) from None
        except openai.APIConnectionError:
            raise ModelError(f"{server} cannot be reached. Is it running?") from None
        except openai.APIStatusError as error:
            fault, status = _fault(error.body), error.status_code
            complaint = _complaint(fault)
            # The model's own words may be any: they are shown, and nothing is learnt from them.
            parts = map(
                self._endpoint.quoted, [complaint, str(fault.get("failed_generation") or "")]
            )
            said = " ".join(one_line(part, 400) for part in parts)
            text = " ".join(f"{server} answered {status}: {said} {_ADVICE.get(status, '')}".split())
            if status in (400, 413, 422):
                coded = f"{complaint} {fault.get('code') or ''}"
                raise RefusedError(text, self._endpoint.without_key(coded)) from None
            raise ModelError(text) from None
        return response.content.decode("utf-8-sig", errors="replace")


class _BoundedClient(openai.DefaultHttpxClient):
    """A timeout alone limits only the silence between two bytes of an answer."""

    def __init__(self, endpoint: Endpoint, seconds: float) -> None:
        on_this_machine = urlsplit(endpoint.url).hostname in ("127.0.0.1", "localhost", "::1")
        super().__init__(trust_env=not on_this_machine, follow_redirects=False)
        self._server, self._seconds = endpoint.label, seconds

    def send(self, request: httpx2.Request, **how: Any) -> httpx2.Response:
        deadline, body = time.monotonic() + self._seconds, bytearray()
        how["stream"] = True
        with closing(super().send(request, **how)) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _MOST_MEGABYTES * 1e6:
                    raise ModelError(f"{self._server} sent more than {_MOST_MEGABYTES} MB.")
                if time.monotonic() > deadline:
                    raise ModelError(f"{self._server} was still sending after {self._seconds:g} s.")
        response.headers.pop("Content-Encoding", None)  # the body is decoded by now
        status, content = response.status_code, bytes(body)
        if status == 200 and (fault := _fault_in_a_success(content)):
            status, content = int(fault["code"]), json.dumps({"error": fault}).encode()
        return httpx2.Response(status, headers=response.headers, content=content, request=request)


def _fault_in_a_success(content: bytes) -> dict[str, Any] | None:
    """A gateway that has begun its answer with 200 can give the true status only in the body."""
    if b'"error"' in content:
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            body = json.loads(content)
            fault: dict[str, Any] = body.get("error") or body["choices"][0]["error"]
            if 400 <= int(str(fault["code"])) < 600:
                return fault
    return None


def _ambient_headers() -> list[str]:
    """What the client takes from the environment, which was meant for OpenAI."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = [line.partition(":")[0].strip() for line in custom if ":" in line]
    names = [name for name in names if name.lower() != "authorization"]
    return ["OpenAI-Organization", "OpenAI-Project", *names]


def _fault(body: object) -> dict[str, Any]:
    """The client has taken it out of `error`, unless that is in a list, as Gemini's is."""
    if isinstance(body, list) and body and isinstance(body[0], dict):
        body = body[0].get("error", body)
    return body if isinstance(body, dict) else {"message": body}


def _complaint(fault: dict[str, Any]) -> str:
    """OpenRouter's own message says only that its provider failed."""
    metadata = fault.get("metadata")
    passed_on = metadata.get("raw") if isinstance(metadata, dict) else None
    return " ".join(str(part) for part in (fault.get("message", fault), passed_on) if part)
