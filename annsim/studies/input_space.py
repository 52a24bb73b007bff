"""The inputs that a search may try: each one's range, whole numbers, and sums for mixtures."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.model.followers import check_free
from annsim.analysis.model.mixtures import Mixture, mixtures_in
from annsim.analysis.model.what_if import check_defined, choices, place_of, typical_row
from annsim.analysis.statistics import present_statistics
from annsim.data.cells import parse_number
from annsim.data.coding import NumberCoding
from annsim.data.column import Column, plain
from annsim.data.dataset import Dataset
from annsim.errors import InputError
from annsim.i18n import _, listing
from annsim.project.values.study_specs import Optimise
from annsim.studies.response import along

Ends = tuple[float | None, float | None]
TOLERANCE = 1e-9  # of a sum, as a share of its parts' sizes


@dataclass(frozen=True)
class InputRange:
    """The values that an input may take: any from `low` to `high`, or one of `choices`."""

    low: float
    high: float
    choices: np.ndarray | None = None
    is_whole: bool = False  # if so, `low` and `high` are whole too

    def at(self, shares: np.ndarray) -> np.ndarray:
        """The values that lie some shares of the way, from 0 to 1, through the range."""
        if self.choices is not None:
            count = self.choices.size
            return self.choices[np.minimum(shares * count, count - 1).astype(int)]
        values = np.clip(self.low * (1 - shares) + self.high * shares, self.low, self.high)
        return values.round() + 0.0 if self.is_whole else values

    def share_of(self, values: np.ndarray) -> np.ndarray:
        """The inverse of `at`: how far through the range some values lie."""
        if self.choices is None:
            return np.clip((values - self.low) / (self.high - self.low or 1), 0, 1)
        return np.minimum((np.searchsorted(self.choices, values) + 0.5) / self.choices.size, 1)


@dataclass(frozen=True)
class SumConstraint:
    """Some inputs that must add up to a total, as the parts of a mixture do."""

    places: list[int]
    total: float
    lows: np.ndarray
    highs: np.ndarray
    is_whole: np.ndarray

    def nearest(self, parts: np.ndarray) -> np.ndarray:
        """Rows of the parts, moved as little as possible to make the total within their bounds."""
        parts, whole = _shifted(parts, self.total, self.lows, self.highs), self.is_whole
        if not whole.any():
            return parts
        # Rounding the running total moves each part by less than 1, and keeps their sum. That sum
        # must leave a rest which the other parts can make up.
        running = parts[:, whole].cumsum(axis=1)
        sums = running[:, -1:].round().clip(*self.whole_sums())
        moved = _shifted(parts[:, whole], sums, self.lows[whole], self.highs[whole])
        parts[:, whole] = np.diff(np.floor(moved.cumsum(axis=1) + 0.5 + 1e-7), prepend=0)
        lows, highs = (np.where(whole, parts, ends) for ends in (self.lows, self.highs))
        return _shifted(parts, self.total, lows, highs)

    def whole_sums(self) -> tuple[int, int]:
        """The least and the most that the whole parts can come to. The least is more if none do."""
        whole, slack = self.is_whole, TOLERANCE * np.abs([self.lows, self.highs]).sum()
        least = max(self.lows[whole].sum(), self.total - self.highs[~whole].sum() - slack)
        most = min(self.highs[whole].sum(), self.total - self.lows[~whole].sum() + slack)
        return math.ceil(least), math.floor(most)


def _shifted(
    parts: np.ndarray, total: float | np.ndarray, lows: np.ndarray, highs: np.ndarray
) -> np.ndarray:
    """Rows of parts, all shifted alike until they make `total`. Each stops at its own bound."""
    for _part in range(parts.shape[1]):
        gaps = total - parts.sum(axis=1, keepdims=True)
        can_move = np.where(gaps > 0, parts < highs, parts > lows)
        steps = gaps / np.maximum(can_move.sum(axis=1, keepdims=True), 1)
        parts = np.clip(parts + steps * can_move, lows, highs)
    return parts


@dataclass(frozen=True)
class InputSpace:
    """The rows of inputs that are allowed, each of which a point of the unit cube stands for."""

    ranges: list[InputRange]
    sums: list[SumConstraint]

    @classmethod
    def of(cls, data: Dataset, spec: Optimise) -> "InputSpace":
        """The space of a specification whose bounds are all those of free inputs.

        It has the specification's sums, and also those that hold throughout the data.
        """
        ranges = _input_ranges(data, spec)
        names = [coding.name for coding in data.coding.inputs]
        given = [Mixture(_places_in(left, names), total) for left, total in _parsed_sums(spec.sum)]
        sums = [_constraint(data, ranges, *each) for each in given]
        places = [place for each in sums for place in each.places]
        if len(set(places)) < len(places):
            raise InputError(_("An input can be in only one sum, and only once."))
        for each in _left_open(mixtures_in(data), given):
            if any(ranges[place].low < ranges[place].high for place in each.places):
                sums.append(_constraint(data, ranges, *each))
        return cls(ranges, sums)

    @property
    def mixtures(self) -> list[Mixture]:
        return [Mixture(each.places, each.total) for each in self.sums]

    def rows_at(self, shares: np.ndarray) -> np.ndarray:
        rows = np.column_stack([each.at(shares[:, i]) for i, each in enumerate(self.ranges)])
        for each in self.sums:
            rows[:, each.places] = each.nearest(rows[:, each.places])
        return rows

    def shares_of(self, rows: np.ndarray) -> np.ndarray:
        return np.column_stack([each.share_of(rows[:, i]) for i, each in enumerate(self.ranges)])


def with_defaults(name: str, ends: Ends, usual: tuple[float, float]) -> tuple[float, float]:
    """A lower and an upper bound, with `usual` in place of an end that was left out."""
    low, high = (other if end is None else end for end, other in zip(ends, usual, strict=True))
    if low > high:
        raise InputError(_("The lowest {name} is above the highest.").format(name=name))
    return low, high


def _input_ranges(data: Dataset, spec: Optimise) -> list[InputRange]:
    """The range of each input: its training range, unless it is bounded or fixed."""
    inputs = present_statistics(data).inputs
    names, ranges = [coding.name for coding in inputs], []
    for coding, column in zip(inputs, data.table.inputs, strict=True):
        values = along(coding)
        ranges.append(InputRange(values[0], values[-1], choices(coding), _is_whole(column)))
    for name, ends in spec.bounds.items():
        place = place_of(names, name)
        usual, bounded = ranges[place], inputs[place]
        low, high = with_defaults(name, ends, (usual.low, usual.high))
        assert isinstance(bounded, NumberCoding)
        check_defined(bounded, low)
        if usual.is_whole and math.ceil(low) <= high:
            ranges[place] = InputRange(math.ceil(low), math.floor(high), is_whole=True)
        else:  # bounds such as 4.2 to 4.8 ask for a fraction
            ranges[place] = InputRange(low, high)
    row = typical_row(inputs, spec.fixed)
    for place in (place_of(names, name) for name in spec.fixed):
        ranges[place] = InputRange(row[place], row[place], row[[place]])
    return ranges


def _is_whole(column: Column) -> bool:
    values = column.values[~column.missing]
    return bool(not column.is_text and values.size and (values == values.round()).all())


def _parsed_sums(text: str) -> list[tuple[str, float]]:
    """The left side and the total of each sum in a text such as "a+b=100; c+d=1"."""
    found = []
    for part in filter(str.strip, re.split(r"(?<=\d)\s*(?:[;；]|,\s)", text)):
        left, _equals, right = part.rpartition("=")
        if not left.strip() or (total := parse_number(right.strip(), ".")) is None:
            raise InputError(_("Write a sum as a+b+c=100."))
        found.append((left, total))
    return found


def _places_in(left: str, names: Sequence[str]) -> list[int]:
    """The inputs that are joined by plus signs. A name may hold one too, as Na+ does."""
    known, places = {plain(name).replace(" ", "") for name in names}, []
    pieces = left.split("+")
    while pieces:
        joined = ["+".join(pieces[:count]).strip() for count in range(len(pieces), 0, -1)]
        name = next((j for j in joined if plain(j).replace(" ", "") in known), joined[-1])
        places.append(place_of(names, name))
        pieces = pieces[name.count("+") + 1 :]
    return places


def _left_open(mixtures: Sequence[Mixture], given: Sequence[Mixture]) -> Iterator[Mixture]:
    """What remains of the data's mixtures, without the parts that the user has given sums for."""
    for places, total in mixtures:
        own = [each for each in given if set(each.places) & set(places)]
        taken = {place for each in own for place in each.places}
        if taken < set(places):
            rest = [place for place in places if place not in taken]
            yield Mixture(rest, total - sum(each.total for each in own))


def _constraint(
    data: Dataset, ranges: Sequence[InputRange], places: list[int], total: float
) -> SumConstraint:
    inputs = data.coding.inputs
    for place in places:
        check_free(data.table, place)
        if not isinstance(inputs[place], NumberCoding):
            message = _("{name} is a category, so it cannot be part of a sum.")
            raise InputError(message.format(name=inputs[place].name))
    own = [ranges[place] for place in places]
    lows, highs = np.array([(each.low, each.high) for each in own], float).T
    found = SumConstraint(places, total, lows, highs, np.array([each.is_whole for each in own]))
    least, most = found.whole_sums()
    if least <= most:
        return found
    if lows.sum() <= total <= highs.sum():
        message = _("{names} hold whole numbers, which cannot make up {total:g}.")
    else:
        message = _(
            "Within their bounds, {names} add up to between {low:g} and {high:g}, not {total:g}."
        )
    names = listing([inputs[place].name for place in places], 12)
    raise InputError(message.format(names=names, low=lows.sum(), high=highs.sum(), total=total))
