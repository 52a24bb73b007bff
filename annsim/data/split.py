"""Splitting a table's rows into training, validation and test rows."""

import re
from enum import IntEnum
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from annsim.data.column import Column, plain
from annsim.data.groups import row_groups, stretches_of_time
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import N_, _
from annsim.value import Value

FEWEST_ROWS_TO_SPLIT = 50


class Subset(IntEnum):
    """The part of a split to which a row belongs."""

    training = 0
    validation = 1
    test = 2


SUBSET_TITLES = {"training": N_("training"), "validation": N_("validation"), "test": N_("test")}
# What people call each subset, in a column that gives their own split.
SUBSET_WORDS = {
    Subset.training: r"(train(ing)?|cal(ibration)?)( ?set)?|(训练|校正|建模)(集|组|样本)?",
    Subset.validation: r"(val(id(ation)?)?|dev)( ?set)?|验证(集|组|样本)?",
    Subset.test: r"(test(ing)?|hold[- ]?out|prediction)( ?set)?|(测试|检验|预测)(集|组|样本)?",
}
YES_WORDS, NO_WORDS = {"1", "true", "yes", "y", "x", "是"}, {"0", "false", "no", "n", "否"}


class Split(Value):
    """The percentages of rows that are held out, and the seed that picks the rows."""

    validation: float = Field(
        15,
        ge=0,
        lt=100,
        title=N_("Validation %"),
        description=N_("Rows that are not learned from, but decide when training stops."),
    )
    test: float = Field(
        15,
        ge=0,
        lt=100,
        title=N_("Test %"),
        description=N_("Rows that play no part in training, and so give an honest score."),
    )
    seed: int = Field(
        1, ge=0, lt=2**31, title=N_("Split seed"), description=N_("Picks the held-out rows.")
    )
    separates_repeats: bool = Field(
        False,
        title=N_("Treat repeats as separate"),
        description=N_("Lets rows with the same inputs fall on both sides of the split."),
    )

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if self.validation + self.test >= 100:
            raise InputError(_("The split leaves no rows for training; hold out fewer."))
        return self

    @classmethod
    def usual_for(cls, table: Table) -> Self:
        """The default split, which holds out no row of a small table."""
        return cls() if table.usable.sum() >= FEWEST_ROWS_TO_SPLIT else cls(validation=0, test=0)

    @classmethod
    def parse(cls, text: str, seed: int = 1) -> Self:
        """Read shares such as 70/15/15, or 80/20 for no test rows."""
        try:
            shares = [float(part) for part in text.split("/")]
        except ValueError:
            shares = []
        if not 1 <= len(shares) <= 3 or not abs(sum(shares) - 100) < 1e-6:
            raise InputError(_("Give the split as shares that add up to 100, such as 70/15/15."))
        _training, validation, test = [*shares, 0, 0][:3]
        return cls.checked(validation=validation, test=test, seed=seed)

    def subsets_of(self, table: Table) -> np.ndarray:
        """The `Subset` of each row of a table.

        The user's own test rows replace the test share, and likewise their validation rows.
        An excluded row is dealt like any other, so that excluding it moves no other row.
        """
        is_dealt = table.usable if table.is_sequence else table.complete
        subsets, shares = given_subsets(table), self
        if subsets is None:
            subsets = np.zeros(table.n_rows, np.int8)
        else:
            has_validation = (subsets == Subset.validation).any()
            shares = self.but(test=0, validation=0 if has_validation else self.validation)
            if table.n_rows and not (is_dealt := is_dealt & (subsets == Subset.training)).any():
                raise InputError(_("The split leaves no rows for training; hold out fewer."))
        if table.is_sequence:
            # Every row is in the subset of its time, as other lags may make it usable.
            rows = table.timeline.in_time_order(np.flatnonzero(subsets == Subset.training))
            dealt = np.append(Subset.training, shares.draw(int(is_dealt.sum()), in_order=True))
            subsets[rows] = dealt[np.cumsum(is_dealt[rows])]
        elif shares.validation or shares.test:
            groups = row_groups(table, self.separates_repeats)
            stretches = stretches_of_time(table, self.separates_repeats, groups)
            together = groups if stretches is None else stretches
            subsets[is_dealt] = shares.draw_groups(together[is_dealt])
        return subsets

    def draw(self, n_rows: int, in_order: bool = False) -> np.ndarray:
        """Assign a `Subset` to each of some separate rows.

        The rows are picked at random, as by MATLAB's dividerand, or in order, as by divideblock.
        """
        subsets = np.repeat(list(Subset), self._counts(n_rows))
        return subsets if in_order else np.random.default_rng(self.seed).permutation(subsets)

    def draw_groups(self, groups: np.ndarray) -> np.ndarray:
        """Assign a `Subset` to each row at random, given its group. A group is never divided.

        The groups are lined up at random, and the line is cut where the shares are best met.
        """
        counts = np.array(self._counts(groups.size))
        ranks = np.random.default_rng(self.seed).permutation(groups.size)
        _ids, first, group_of, sizes = np.unique(groups, True, True, True)
        # A group that would swamp the held-out rows goes to the front, among the training rows.
        fits = sizes <= max(counts[1:].sum(), 1)
        line = np.lexsort([ranks[first], fits | ~fits.any()])
        middles = np.cumsum(sizes[line]) - sizes[line] / 2
        validation_starts, test_starts = np.searchsorted(middles, np.cumsum(counts)[:2])
        # Each subset that is wanted gets a group, as long as one is left for training.
        n_before = 2 if counts[1] and line.size > 2 else 1
        test_starts = max(min(test_starts, line.size - bool(counts[2])), n_before)
        validation_starts = max(min(validation_starts, test_starts - bool(counts[1])), 1)
        subsets = np.zeros(line.size, np.int8)
        subsets[line[validation_starts:]] = Subset.validation
        subsets[line[test_starts:]] = Subset.test
        return subsets[group_of]

    def _counts(self, n_rows: int) -> tuple[int, int, int]:
        """How many of some rows go to each subset."""
        n_validation, n_test = (int(n_rows * s / 100 + 0.5) for s in (self.validation, self.test))
        n_training = n_rows - n_validation - n_test
        if n_rows and n_training < 1:
            raise InputError(_("The split leaves no rows for training; hold out fewer."))
        return n_training, n_validation, n_test


def subset_called(word: str) -> Subset | None:
    """The subset that a word such as "train" or 测试集 stands for, if any."""
    named = (each for each, words in SUBSET_WORDS.items() if re.fullmatch(words, plain(word)))
    return next(named, None)


def given_subsets(table: Table) -> np.ndarray | None:
    """The subset of each row as the user's own split column gives it, or None if there is none."""
    columns = [column for column in table.columns if column.role == "split"]
    if len(columns) > 1:
        message = _("Only one column can give the test rows, and both {first} and {second} do.")
        raise InputError(message.format(first=columns[0].name, second=columns[1].name))
    return _subsets_in(columns[0].as_category()) if columns else None


def _subsets_in(column: Column) -> np.ndarray:
    """The subsets in a column of their names, or of yes and no. An empty cell counts as no.

    Yes marks a test row, unless the column has a name such as "train".
    """
    yes, no = Subset.test, Subset.training
    if re.search("train|训练", plain(column.name)) and not re.search(
        "test|测试", plain(column.name)
    ):
        yes, no = no, yes
    answers = dict.fromkeys(YES_WORDS, yes) | dict.fromkeys(NO_WORDS, no)
    by_code = [answers.get(plain(label), subset_called(label)) for label in column.labels]
    if None in by_code:
        message = _(
            "Column {name} cannot give the test rows, as it holds “{word}”; "
            "write train, validation or test in it, or 1 for a test row."
        )
        raise InputError(message.format(name=column.name, word=column.labels[by_code.index(None)]))
    is_answers = any(plain(label) in answers for label in column.labels)
    empty = no if is_answers else Subset.training
    return np.array([*by_code, empty], np.int8)[column.codes]
