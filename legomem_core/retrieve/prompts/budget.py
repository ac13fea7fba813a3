"""Fitting a role's units into its tokens: shortened first, dropped last."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from legomem_core.retrieve.prompts.render import BARE, DETAILS

Rendering = Callable[[int], str]
"""A unit's text at a level of `DETAILS`."""
_BYTES_PER_TOKEN = 3.5
_KEPT_WHOLE = 130
"""Tokens. A plan or call this short is of no use with pieces missing, so it is dropped instead."""


class Fitted(NamedTuple):
    text: str
    shortened: bool


def estimate_tokens(text: str) -> int:
    return int(-(-len(text.encode(errors="replace")) // _BYTES_PER_TOKEN))


def block(header: str, texts: Sequence[str]) -> str:
    """What goes into the prompt. Units that read the same are there once."""
    return "\n\n".join([header, *dict.fromkeys(texts)]) if texts else ""


def fit(renderings: Sequence[Rendering], header: str, budget: int) -> list[Fitted]:
    """Shorten the longest until all fit; failing that, drop the last and start over."""
    for count in range(len(renderings), 0, -1):
        levels = [0] * count
        texts = [render(0) for render in renderings[:count]]
        while estimate_tokens(block(header, texts)) > budget:
            open_to_it = [i for i in range(count) if _can_be_shortened(texts[i], levels[i])]
            if not open_to_it:
                break
            longest = max(open_to_it, key=lambda i: (len(texts[i]), i))
            levels[longest] += 1
            texts[longest] = renderings[longest](levels[longest])
        else:
            return [Fitted(text, text != renderings[i](0)) for i, text in enumerate(texts)]
    return []


def _can_be_shortened(text: str, level: int) -> bool:
    return level < BARE or (level + 1 < len(DETAILS) and estimate_tokens(text) > _KEPT_WHOLE)
