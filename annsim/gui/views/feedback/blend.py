"""What a linear associator answers to a key that lies between two stored ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from annsim.data import patterns
from annsim.data.cells import Cell
from annsim.data.patterns import Shape
from annsim.data.split import Subset
from annsim.formatting import short_number
from annsim.gui.state.document import Document
from annsim.gui.views.base import View, has_rows
from annsim.gui.views.feedback.recall import CaptionedPad
from annsim.gui.views.view_probe import ViewProbe
from annsim.gui.widgets.basic import Slider, column, row
from annsim.gui.widgets.controls import SmallChoice
from annsim.gui.widgets.pattern_pad import MOST_IN_GALLERY, PatternPad
from annsim.i18n import N_, _
from annsim.project.model import Model
from annsim.project.project import Project
from annsim.rules.feedback.associator import PseudoInverseAssociator

NOTCHES = 20


@dataclass(frozen=True)
class BlendPicture:
    """A blend of two keys, the network's answer to it, and the answer that is wanted."""

    names: list[str]
    share: float  # of the second key
    key: np.ndarray
    answer: np.ndarray
    wanted: np.ndarray  # the same blend of the two values
    shades: tuple[np.ndarray, ...]  # the key, the answer and the wanted value, from −1 to 1
    shapes: tuple[Shape | None, ...]


class Blend(View):
    """Shows a linear associator's answer while a slider blends one stored key into another."""

    name = "blend"
    title = N_("Blend")
    order = 20
    in_report = True
    is_wide = True
    help = N_(
        "Choose two stored keys, and slide from one to the other. The network is linear, so a "
        "blend of keys recalls the same blend of their values: it interpolates. Where the answer "
        "differs from the stored values, other pairs are leaking into it."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._asked = 0, 1, 0.0  # two rows, and the share of the second
        self._probe = ViewProbe(self)
        self.first, self.second = SmallChoice(_("First key"), 4), SmallChoice(_("Second key"), 4)
        self.slider = Slider(_("Share of the second key"), NOTCHES)
        self.pads = [CaptionedPad(PatternPad(name)) for name in (_("Key"), _("Answer"), _("Value"))]
        pads = row(spacing=8)
        for pad in self.pads:
            pads.addWidget(pad, 1)
        top = row(6, self.first, self.slider, self.second, 6, spacing=10)
        top.setStretchFactor(self.slider, 1)
        for choice in (self.first, self.second):
            choice.setFixedWidth(choice.minimumSizeHint().width())
        self.setLayout(column(top, pads))
        for signal in (self.first.activated, self.second.activated, self.slider.valueChanged):
            signal.connect(self._ask)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return isinstance(project.stage.rule, PseudoInverseAssociator) and has_rows(project)

    def compute(self, project: Project) -> BlendPicture:
        data, network, (*chosen, share) = project.dataset, project.network, self._asked
        rows = data.rows(Subset.training).take(chosen, mode="clip")
        key = np.array([1 - share, share]) @ data.inputs[rows]
        wanted = np.array([1 - share, share]) @ data.targets(network.output_ranges())[rows]
        (answer,) = Model.of(project, project.shown_model[0]).outputs(key[None])
        keys, values = (patterns.levels_of(data, role) for role in ("input", "target"))
        shapes = [patterns.picture_shape(side) for side in (data.table.inputs, data.table.targets)]
        return BlendPicture(
            names=patterns.pattern_names(data)[:MOST_IN_GALLERY],
            share=share,
            key=key,
            answer=answer,
            wanted=wanted,
            shades=(keys.graded(key), values.graded(answer), values.graded(wanted)),
            shapes=(*shapes, shapes[1]),
        )

    def draw(self, picture: BlendPicture) -> None:
        for choice, index in zip((self.first, self.second), self._asked[:2], strict=True):
            choice.offer(picture.names)
            choice.setCurrentIndex(min(index, choice.count() - 1))
        error = short_number(float(np.abs(picture.answer - picture.wanted).max().round(9)))
        captions = (
            _("Key, {share:.0%} of the way").format(share=picture.share),
            _("Answer, off by up to {error}").format(error=error),
            _("Blend of the values"),
        )
        for part, caption, shades, shape in zip(
            self.pads, captions, picture.shades, picture.shapes, strict=True
        ):
            part.caption.setText(caption)
            part.pad.show_pattern(shades.clip(-1, 1), shape)
        self._probe.show(picture.key, None)

    def rows(self, picture: BlendPicture) -> Iterator[Sequence[Cell]]:
        yield [_("Key"), _("Answer"), _("Value")]
        columns = (each.tolist() for each in (picture.key, picture.answer, picture.wanted))
        yield from zip_longest(*columns, fillvalue="")

    def _ask(self) -> None:
        share = self.slider.value() / NOTCHES
        self._asked = self.first.currentIndex(), self.second.currentIndex(), share
        self.updater.refresh()
