"""Asking which values mean success, when a file of outcomes does not make it plain."""

from collections.abc import Mapping, Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from legomem_core.ingest.files.sources import Source
from legomem_core.ingest.outcomes.outcome_columns import UnclearOutcomesError
from legomem_core.ingest.outcomes.outcome_file import read_outcomes
from legomem_core.records.errors import LegomemError
from legomem_core.ui.safe import md
from legomem_core.ui.session import remembered

_RELATIONS = {"=": "is", "!=": "is not", ">=": "is at least", "<=": "is at most"}

Columns = Mapping[str, Sequence[str]]


def success_rule(file: UploadedFile | None) -> str | None:
    """Empty where none is needed, and None until the user has stated it."""
    if file is None or not (columns := _unclear_columns(file)):
        return ""
    st.warning(f"**{md(file.name)}** does not make plain which runs passed. Say what a success is.")
    key = f"success-{file.file_id}"
    left, middle, right = st.columns(3)
    column = left.selectbox("A run passed if", list(columns), key=key)
    relation = middle.selectbox(
        "Comparison", list(_RELATIONS), format_func=_RELATIONS.__getitem__, key=f"{key}-relation"
    )
    value = right.selectbox(
        "Value",
        columns[column],
        index=None,
        format_func=lambda value: value or "(empty)",
        accept_new_options=True,
        key=f"{key}-value-{column}",
    )
    return None if value is None else f"{column}{relation}{value}"


def _unclear_columns(file: UploadedFile) -> Columns:
    known: dict[str, Columns] = remembered("unclear-outcomes", dict)
    if file.file_id not in known:
        columns: Columns = {}
        try:
            read_outcomes(Source.of(file.name, file.getvalue()))
        except LegomemError as error:  # the preview tells of any other fault
            columns = error.columns if isinstance(error, UnclearOutcomesError) else {}
        known.clear()
        known[file.file_id] = columns
    return known[file.file_id]
