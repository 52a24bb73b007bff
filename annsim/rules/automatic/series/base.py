"""`SeriesRule`: what the automatic rules for a series have in common."""

from annsim.data.dataset import Dataset
from annsim.i18n import _
from annsim.rules.automatic.plain import PlainRule
from annsim.rules.refusal import Refusal


class SeriesRule(PlainRule):
    """Base class of the rules that forecast quantities from their past.

    Each designs only the model of all the training rows, since every back-test has a data set of
    its own: see `studies/fitting/sequence_rows.py`.
    """

    def check_data(self, data: Dataset) -> Refusal | None:
        if data.is_sequence and not any(column.is_text for column in data.table.targets):
            return super().check_data(data)
        sentence = _("{rule} needs time steps, with numbers as targets.")
        return Refusal(sentence.format(rule=self.name), other_rule="ridge")
