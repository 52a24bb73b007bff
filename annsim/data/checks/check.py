"""`Check`, one thing about a table that the user should look at, and `Remedy`, a way to fix it."""

from typing import Any, Literal, Self, cast

from pydantic import Field

from annsim.data.column import Role
from annsim.data.steps.kinds import NewPlaces, Rows, Step, row_listing
from annsim.stored_text import StoredText, restored, reworded, stored
from annsim.value import Value


class Remedy(Value):
    """A one-click fix for a check. It only describes the change: see `checks/remedies.py`."""

    label: StoredText  # for its button, such as "Ignore load"
    steps: tuple[Step, ...] = ()  # to add
    roles: dict[str, Role] = Field(default_factory=dict)  # to give, by column
    kinds: dict[str, Literal["number", "category"]] = Field(default_factory=dict)  # likewise
    lags: Literal["auto", "none"] | None = None  # whether the rows become time steps, or cease to
    is_reversed: bool | None = None  # the value for `Table.is_reversed`
    separates_repeats: bool | None = None  # the value for `Split.separates_repeats`
    # Fields of `ReadOptions` with which to read the file again.
    reading: dict[str, bool | int | str | tuple[str, ...]] = Field(default_factory=dict)


class Check(Value):
    """Something that was guessed or looks wrong: one sentence, its place, and its fixes.

    A check never blocks anything. The window, the terminal and Python all show the same ones.
    """

    kind: str  # such as "far_value"; the manual lists them
    title: StoredText  # a few words, such as "A far value in row 22"
    sentence: StoredText  # which must make sense without the title
    columns: tuple[str, ...] = ()
    rows: Rows = ()  # counted from 0
    remedies: tuple[Remedy, ...] = ()  # the likeliest first
    # Whether annsim has done the safe thing already, so that the check only says what it did.
    is_handled: bool = False

    @property
    def key(self) -> str:
        """What a table remembers of a check that the user has chosen to keep as it is."""
        return repr((self.kind, self.columns, self.rows[:1]))

    def moved(self, places: NewPlaces) -> Self:
        """The check for a table whose rows have moved."""
        remedies = tuple(
            each.but(steps=tuple(filter(None, (step.moved(places) for step in each.steps))))
            for each in self.remedies
        )
        rows = tuple(sorted(places[row] for row in self.rows if row in places))
        title, sentence = (_naming(rows, text) for text in (self.title, self.sentence))
        return self.but(title=title, sentence=sentence, rows=rows, remedies=remedies)

    def retranslated(self) -> Self:
        """The check in the present language."""
        remedies = tuple(each.but(label=reworded(each.label)) for each in self.remedies)
        title, sentence = reworded(self.title), reworded(self.sentence)
        return self.but(title=title, sentence=sentence, remedies=remedies)

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "columns": list(self.columns),
            "rows": [row + 1 for row in self.rows],
            "sentence": self.sentence,
            "handled": self.is_handled,
        }


def _naming(rows: Rows, text: str) -> str:
    """A message with these rows in its field {rows}. Any other text stays as it is."""
    source = stored(text)
    if not (rows and isinstance(source, dict) and "rows" in source.get("values", ())):
        return text
    source["values"]["rows"] = stored(row_listing(rows))
    return cast(str, restored(source))
