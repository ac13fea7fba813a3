"""What differs between two units, as HTML, with the differing words marked."""

import re
from difflib import SequenceMatcher
from itertools import zip_longest

from legomem_core.records.diff import compared_lines
from legomem_core.records.strings import shorten
from legomem_core.records.unit import Unit
from legomem_core.ui.safe import esc

_LONGEST_LINE = 1200
_WORDS = re.compile(r"\w+|\W")


def diff_html(earlier: Unit, later: Unit) -> str:
    before, after = compared_lines(earlier, later)
    rows = []
    for change, i, i_end, j, j_end in SequenceMatcher(None, before, after, False).get_opcodes():
        if change != "equal":
            for old, new in zip_longest(before[i:i_end], after[j:j_end], fillvalue=""):
                was, becomes = marked_words(old, new)
                rows += [f'<div class="lm-text lm-removed">− {was}</div>'] if old else []
                rows += [f'<div class="lm-text lm-added">+ {becomes}</div>'] if new else []
    return "".join(rows) or '<div class="lm-quiet">No difference.</div>'


def marked_words(one: str, other: str) -> tuple[str, str]:
    """Both texts as HTML, each with the words marked that the other lacks."""
    if not one or not other:
        return esc(shorten(one, _LONGEST_LINE)), esc(shorten(other, _LONGEST_LINE))
    left, right = (_WORDS.findall(shorten(text, _LONGEST_LINE)) for text in (one, other))
    sides = ["", ""]
    for change, i, i_end, j, j_end in SequenceMatcher(str.isspace, left, right).get_opcodes():
        for side, words in enumerate((left[i:i_end], right[j:j_end])):
            text = esc("".join(words))
            sides[side] += text if change == "equal" or not text else f"<mark>{text}</mark>"
    return sides[0], sides[1]
