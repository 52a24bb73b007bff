"""A rule's reason for not training a project, with the change that would put it right."""

from dataclasses import dataclass, field
from typing import Any

from annsim.data.coding import Scaling


@dataclass(frozen=True)
class Refusal:
    """Why a rule cannot train on a network or on some data.

    At most one kind of change is given. `project/faults.py` turns it into a one-click fix.
    """

    sentence: str
    layer: str | None = None  # where the fault is
    layer_changes: dict[str, Any] = field(default_factory=dict)
    link: tuple[str, str] | None = None  # the ends of a link that is at fault
    link_changes: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    other_rule: str | None = None
    scaling: Scaling | None = None  # of the data
    rebuild: bool = False  # whether the rule's own template would put it right
    fix: str | None = None  # the label of the fix, where its new values alone would not explain it
