"""Personal data and secrets in what a unit would show an agent."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from legomem_core.checks.privacy.detail import Kind
from legomem_core.checks.privacy.detail_finder import Finder
from legomem_core.checks.unit_texts import Place, taught_texts
from legomem_core.records.flag import Flag, flag_key
from legomem_core.records.strings import compact_json
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Origin, Unit

_SAID_AS: dict[Kind, str] = {
    "NAME": "names",
    "USER_ID": "user ids",
    "EMAIL": "e-mail addresses",
    "PHONE": "phone numbers",
    "ADDRESS": "addresses",
    "BIRTH_DATE": "birth dates",
    "CARD": "card or account numbers",
    "ID": "identity numbers",
}
_MOST_QUOTES = 40


def exposure_flags(unit: Unit, sources: Sequence[Trajectory], finder: Finder) -> Iterator[Flag]:
    """A flag for each secret, but one for all personal data, which most real runs hold."""
    places, texts = zip(*taught_texts(unit), strict=True)
    starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
    text = "\n".join(texts)
    personal: dict[str, tuple[Kind, Place]] = {}
    secrets: dict[str, Place] = {}
    for detail in finder.find(text):
        value, place = (
            text[detail.start : detail.end],
            places[bisect_right(starts, detail.start) - 1],
        )
        if detail.kind == "SECRET":
            secrets.setdefault(value, place)
        elif detail.identifies:
            personal.setdefault(value, (detail.kind, place))
    for value, place in secrets.items():
        yield Flag(
            key=flag_key("secret", value),
            kind="secret",
            severity="high",
            message=f"There is a password, key or token in {place.name}.",
            subtask=place.subtask,
            step=place.step,
            origin=_origin(value, sources),
            quotes=[value],
            fix="Mask the secret",
        )
    if personal:
        value, (_, place) = next(iter(personal.items()))
        kinds = ", ".join(dict.fromkeys(_SAID_AS[kind] for kind, _ in personal.values()))
        yield Flag(
            key="personal-data",
            kind="personal-data",
            severity="low" if unit.kind == "run" else "medium",
            message=f"The unit holds personal data ({kinds}), first in {place.name}.",
            subtask=place.subtask,
            step=place.step,
            origin=_origin(value, sources),
            quotes=list(personal)[:_MOST_QUOTES],
            fix="Mask personal data",
        )


def _origin(value: str, sources: Sequence[Trajectory]) -> Origin | None:
    for source in sources:
        for position, event in enumerate(source.events):
            if value in (event.text or compact_json(event.arguments)):
                return Origin(trajectory=source.id, event=position)
    return None
