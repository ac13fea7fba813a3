"""An OpenAI-compatible server on loopback whose replies are scripted."""

import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SILENCE = object()
"""Accept the request and never answer."""


@dataclass
class Failure:
    status: int
    message: str = "scripted failure"


@dataclass
class Raw:
    """A whole response body: text as it is, anything else as JSON."""

    body: object
    status: int = 200


@dataclass
class Request:
    path: str
    headers: Message
    body: dict


def completion(content, *, finish_reason="stop", prompt_tokens=0, completion_tokens=0):
    message = {"role": "assistant", "content": content}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Raw({"object": "chat.completion", "choices": [choice], "usage": usage})


class ChatServer:
    """`replies` is a list, or a function from a request's body to a reply.

    A reply is a string, a dict (sent as JSON text), a `Failure`, a `Raw` or `SILENCE`.
    After the end of a list, the server answers 500.
    """

    def __init__(self, replies):
        if callable(replies):
            self.reply_to = replies
        else:
            remaining = iter(replies)
            self.reply_to = lambda _: next(remaining, Failure(500, "no scripted reply is left"))
        self.requests = []
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.env = {"LEGOMEM_CHAT_URL": self.url, "LEGOMEM_CHAT_MODEL": "scripted-server"}

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        script = self.server.script
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        script.requests.append(Request(self.path, self.headers, body))
        reply = script.reply_to(body)
        if reply is SILENCE:
            script.closing.wait()
        elif isinstance(reply, Failure):
            self._send(reply.status, {"error": {"message": reply.message}})
        elif isinstance(reply, Raw):
            self._send(reply.status, reply.body)
        else:
            text = reply if isinstance(reply, str) else json.dumps(reply)
            read = sum(len(message["content"]) for message in body["messages"]) // 3
            counted = completion(text, prompt_tokens=read, completion_tokens=len(text) // 3)
            self._send(200, counted.body)

    def _send(self, status, body):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
