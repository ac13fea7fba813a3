"""Errors whose message is written for the user, and is shown without a traceback."""


class LegomemError(Exception):
    """Something was refused. The message names the cause."""


class NotFoundError(LegomemError):
    """No unit, trajectory or run has this id."""


class ModelError(LegomemError):
    """A model could not be reached, or gave no usable reply after bounded retries."""


class EmbedderUnavailableError(ModelError):
    """The embedder is not downloaded and cannot be fetched."""


class EmbedderMismatchError(LegomemError):
    """The bank's vectors were made by another embedder."""


class StaleEditError(LegomemError):
    """The unit changed after the revision that an edit started from."""
