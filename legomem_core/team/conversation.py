"""One role's exchange with its model."""

from collections.abc import Sequence
from typing import Any

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.errors import ModelError
from legomem_core.records.protocols import ChatModel, Retriever
from legomem_core.records.recall import Ask, Moment
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.team.recorder import Recorder, RunEnded
from legomem_core.team.reply_schemas import Citing, Schema, citing
from legomem_core.text.model_replies import ATTEMPTS, Shape, ask_for

REPLY_TOKENS = 400


class Conversation:
    """Messages are appended, so that the prompt cache of a server holds all but the last."""

    def __init__(
        self,
        role: str,
        system: str,
        model: ChatModel,
        retriever: Retriever | None,
        recorder: Recorder,
    ) -> None:
        self._role = role
        self._model = model
        self._retriever = retriever
        self._recorder = recorder
        self._messages = [Message(role="system", content=system)]
        self._memories: set[str] = set()
        self._for_one_reply: set[str] = set()
        self._labels: dict[str, str] = {}
        self._latest = ""

    @property
    def begun(self) -> bool:
        return len(self._messages) > 1

    def recall(self, moment: Moment, **details: Any) -> str:
        """The memory block for the next prompt. Empty if the role has been shown it already."""
        if self._retriever is None:
            return ""
        ask = Ask(moment=moment, task=self._recorder.run.task, role=self._role, **details)
        memory = self._retriever.recall(ask)
        if not memory.text and moment == "delegation" and self._role == ORCHESTRATOR:
            self._forget(self._memories)
        if not memory.text or memory.text in self._memories:
            return ""
        self._memories.add(memory.text)
        if memory.once:
            self._for_one_reply.add(memory.text)
        self._labels |= {g.label: g.subtask or g.unit for g in memory.given if g.label}
        self._recorder.add_memory(self._role, memory)
        return memory.text

    def ask(self, prompt: str, shape: type[Shape], schema: Schema) -> Shape:
        self._recorder.before_request()
        self._messages.append(Message(role="user", content=prompt))
        before = len(self._recorder.run.exchanges)
        try:
            reply = ask_for(
                self._model,
                self._messages,
                shape,
                schema=citing(schema, list(self._labels)),
                max_tokens=REPLY_TOKENS,
                seed=self._recorder.run.seed,
                on_reply=self._record,
            )
        except ModelError:
            # The server did its work, so this is the model's failure and no error to try again.
            replies = [exchange.reply for exchange in self._recorder.run.exchanges[before:]]
            if sum(reply.cut_off and bool(reply.text) for reply in replies) == ATTEMPTS:
                raise RunEnded("ran away") from None
            raise
        self._messages.append(Message(role="assistant", content=self._latest.strip()))
        self._forget(self._for_one_reply)
        return reply

    def cited(self, step: Citing) -> list[str]:
        """The ids of the units that a step names. One that this role was not given is dropped."""
        labels = dict.fromkeys(label.strip("[] ") for label in step.used)
        return [self._labels[label] for label in labels if label in self._labels]

    def _forget(self, blocks: set[str]) -> None:
        """Memory that was for planning or for one reply leaves, at the price of the cache."""
        for block in blocks:
            self._messages = [
                message.model_copy(update={"content": message.content.removeprefix(f"{block}\n\n")})
                for message in self._messages
            ]
        self._memories = self._memories - blocks
        self._for_one_reply = self._for_one_reply - blocks

    def _record(self, prompt: Sequence[Message], reply: Reply) -> None:
        self._latest = reply.text
        self._recorder.add_exchange(self._role, prompt, reply)
