"""The check that says that a target's whole numbers were taken as classes."""

from collections.abc import Sequence

from annsim.data.checks.check import Check, Remedy
from annsim.data.column import Column, is_class_name
from annsim.i18n import _, short_listing

YES_OR_NO = (("0", "1"), ("-1", "1"))


def class_code_checks(before: Sequence[Column], targets: Sequence[Column]) -> list[Check]:
    """A check for each of the targets that holds classes, and held numbers `before`.

    Nothing is guessed where the numbers are 0 and 1, or where the column is called "class".
    """
    return [
        Check(
            kind="classes",
            title=_("{name} is taken as classes").format(name=target.name),
            sentence=_(
                "Column {name} holds only {values}, so these are taken as classes and not as a "
                "quantity."
            ).format(name=target.name, values=short_listing(target.labels)),
            columns=(target.name,),
            remedies=(Remedy(label=_("Take as a quantity"), kinds={target.name: "number"}),),
            is_handled=True,
        )
        for column, target in zip(before, targets, strict=True)
        if target.is_text and not column.is_text
        if not (target.labels in YES_OR_NO or is_class_name(target.name))
    ]
