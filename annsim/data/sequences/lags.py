"""Turns a table into a sequence: which past values of which columns the model is given."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import is_plant
from annsim.data.sequences.time_order import as_sequence
from annsim.data.steps.kinds import Differences, Season
from annsim.data.table import Table, check_cell_count
from annsim.errors import InputError
from annsim.i18n import _
from annsim.limits import MAX_FORECAST, MAX_LAG

# 3, or "u=3,4,5", or a list of those, or {"u": [3, 4, 5], "y": 2}. A bare N means 1 to N.
# "auto" leaves the lags open, and "none" says that the rows are no time steps.
Lags = int | str | Sequence[int | str] | Mapping[str, int | str | Iterable[int]]

USUAL_LAG, LONGEST_WHOLE_SEASON = 3, 24
_STEP_OR_RANGE = re.compile(r"(\d{1,9})(?:[-–:~](\d{1,9}))?", re.ASCII)


def with_lags(table: Table, lags: Lags, keep: Sequence[str] = ()) -> Table:
    """The table as a sequence with these lags, in place of any that it had.

    A bare number applies to every input and target that is not named. Without a bare number, an
    input that is not named gives its present value, and a target gives nothing. A column that only
    counts time is left out, unless it is named in `lags` or in `keep`.
    """
    if _is_word(lags, "none"):
        return without_lags(table)
    is_open = _is_word(lags, "auto") or (isinstance(lags, Mapping) and not lags)
    for_all, by_name = _parse_lags({} if is_open else lags)
    if not table.targets and len(table.inputs) == 1:
        table = table.with_roles([table.taps[0].column], task="regression")  # a bare series
    named = table.named(list(by_name))
    chosen = dict(zip((column.name for column in named), by_name.values(), strict=True))
    table = table.with_columns(c.but(role="input") for c in named if c.role == "ignored")
    table = as_sequence(table, [*chosen, *keep])
    if for_all:
        chosen = {c.name: for_all for c in table.columns if c.is_modelled} | chosen
    for target in table.targets:
        if 0 in chosen.get(target.name, ()):
            message = _("{name} is a target, so its lags start at 1; lag 0 would be the answer.")
            raise InputError(message.format(name=target.name))
    if not (chosen or is_open):
        chosen = {c.name: (0,) for c in table.columns if c.role == "input"}
    table = table.but(lags=chosen)
    check_cell_count(table.n_rows * len(table.taps))
    if not (is_open or table.usable.any()):
        message = _("No row has all of the last {lag} values before it; use shorter lags.")
        raise InputError(message.format(lag=table.longest_lag))
    return table


def _is_word(lags: Lags, word: str) -> bool:
    items = lags if isinstance(lags, list | tuple) else [lags]
    return [str(item).strip().lower() for item in items] == [word]


def without_lags(table: Table) -> Table:
    """The table with rows that are no time steps, and so with no season or differences."""
    if not table.is_sequence:
        return table
    steps = tuple(step for step in table.steps if not isinstance(step, Season | Differences))
    return table.but(lags=None, horizon=None, declined=(), steps=steps)


def with_horizon(table: Table, horizon: int | None) -> Table:
    """A sequence whose models are judged this many steps ahead. None leaves that to annsim."""
    if horizon is not None and not (isinstance(horizon, Integral) and 1 <= horizon <= MAX_FORECAST):
        message = _("The horizon must be a whole number of steps from 1 to {limit:,}.")
        raise InputError(message.format(limit=MAX_FORECAST))
    return table.but(horizon=horizon and int(horizon))


def with_usual_lags(data: Dataset) -> Dataset:
    """The data with lags that suit most networks, if its own are left open.

    A target gives its last season, or else its last few values. An input gives its present value
    and, in a plant's log, enough earlier ones to span a short delay.
    """
    table = data.table
    if table.lags != {} or not table.targets:
        return data
    if table.n_rows < 2:
        raise InputError(_("A series needs at least two rows."))
    timeline = table.timeline
    longest = int(np.bincount(timeline.stretches).max(initial=0)) // 3
    past = set(range(1, max(min(USUAL_LAG, longest), 1) + 1))
    for period in map(round, timeline.spacing.periods[:1] if timeline.spacing else ()):
        if period <= longest:
            past |= set(range(1, period + 1)) if period <= LONGEST_WHOLE_SEASON else {period}
    of_inputs = range(min(USUAL_LAG + 2, longest) + 1) if is_plant(table) else [0]
    lags = {
        c.name: past if c.role == "target" else of_inputs for c in table.columns if c.is_modelled
    }
    return data.with_table(with_lags(table, lags))


def in_time_order(data: Dataset) -> Dataset:
    """The data set as a sequence, split in time order and not at random."""
    return data if data.is_sequence else data.with_table(as_sequence(data.table))


def parse_steps(text: str) -> tuple[int, ...]:
    """Parse typed lags, such as 3,4,5 or 3-5. Empty text means none."""
    text = re.sub(r"\s*([-–:~])\s*", r"\1", unicodedata.normalize("NFKC", text))
    steps: set[int] = set()
    for part in re.findall(r"[^,;、\s]+", text):
        if (found := _STEP_OR_RANGE.fullmatch(part)) is None:
            message = _("Write lags as whole numbers, such as 3,4,5 or 1-9, not as “{text}”.")
            raise InputError(message.format(text=text[:40]))
        low, high = sorted(_checked(int(end)) for end in (found[1], found[2] or found[1]))
        steps.update(range(low, high + 1))
    return tuple(sorted(steps))


def steps_text(steps: Sequence[int]) -> str:
    """Write lags as text that `parse_steps` reads, with a run of three or more as a range."""
    runs = np.split(np.array(steps, int), np.flatnonzero(np.diff(steps) > 1) + 1)
    parts = [f"{r[0]}-{r[-1]}" if r.size > 2 else ", ".join(map(str, r)) for r in runs]
    return ", ".join(parts)


def _parse_lags(lags: Lags) -> tuple[tuple[int, ...], dict[str, tuple[int, ...]]]:
    """Split `lags` into the lags for all columns, and the lags of each named column."""
    if isinstance(lags, Mapping):
        return (), {name: _steps(given) for name, given in lags.items()}
    for_all: tuple[int, ...] = ()
    by_name = {}
    for item in [lags] if isinstance(lags, str) or not isinstance(lags, Iterable) else lags:
        name, equals, text = str(item).rpartition("=")
        if equals:
            by_name[name.strip()] = parse_steps(text)
        elif text.strip().isdecimal() and len(text) < 10 and not for_all:
            for_all = _steps(int(text))
        else:
            raise InputError(_("Give the lags as auto, as one number, or as COLUMN=3,4,5."))
    return for_all, by_name


def _steps(given: int | str | Iterable[int]) -> tuple[int, ...]:
    """The lags 1 to N for a number N, or else the lags that are listed."""
    if isinstance(given, Integral):
        return tuple(range(1, _checked(int(given)) + 1))
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    return parse_steps(",".join(map(str, given)) if is_list else str(given))  # type: ignore[arg-type]


def _checked(lag: int) -> int:
    if not 0 <= lag <= MAX_LAG:
        raise InputError(_("A lag must be from 0 to {limit:,}.").format(limit=MAX_LAG))
    return lag
