"""What the Studies page shows. Each field is a parameter of its address."""

from dataclasses import dataclass


@dataclass
class View:
    study: str = ""
    """Without one, the summary of all."""
    run: str = ""
    new: str = ""
    group: str = ""
    tab: str = "tables"
    arm: str = ""
    """Whose fixed and broken tasks are listed."""
    beside: str = ""
