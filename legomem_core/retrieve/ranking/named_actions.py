"""Which of several actions a conversation names. Before a change, a dialogue usually does."""

from collections import Counter
from collections.abc import Iterable, Sequence

from legomem_core.extract.tool_purpose import tool_words
from legomem_core.text.sentences import stem, words


def named_actions(actions: Iterable[str], turns: Sequence[str]) -> dict[str, float]:
    """From 0, to 1 for the most plainly named. A word of a name counts as far as the other actions
    lack it. Empty when none is named."""
    names = {action: set(map(stem, tool_words(action))) for action in actions}
    shared = Counter(word for name in names.values() for word in name)
    said = [set(map(stem, words(turn))) for turn in turns]
    found = {}
    for action, name in names.items():
        weights = {word: 1 / shared[word] for word in sorted(name)}
        hits = sum(weight * (word in turn) for word, weight in weights.items() for turn in said)
        found[action] = hits / (sum(weights.values()) or 1) ** 0.5
    most = max(found.values(), default=0)
    return {action: share / most for action, share in found.items()} if most else {}
