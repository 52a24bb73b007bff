"""A self-organising map seen from above: its U-matrix, hits, component planes and labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.scores import clustering
from annsim.data.cells import Cell
from annsim.data.dataset import Dataset
from annsim.data.patterns import naming_column
from annsim.data.split import Subset
from annsim.engine.passes.art_choice import NOBODY
from annsim.formatting import short_number
from annsim.gui.plots.legend import Legend
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.base import View, has_rows
from annsim.gui.views.competitive.map_tiles import MapImage, MapTiles, shaded, with_range
from annsim.gui.widgets.basic import ShortLabel, column, row
from annsim.gui.widgets.controls import SmallChoice, Switch, page_titles
from annsim.i18n import N_, _
from annsim.network.competition import prototype_layer
from annsim.network.lattice import Lattice, lattice_of
from annsim.network.model import Layer
from annsim.project.edits.neurons import Neuron
from annsim.project.prediction.clusters import two_nearest, unit_weights
from annsim.project.project import Project

PAGES = {
    "distances": N_("U-matrix"),
    "hits": N_("Hits"),
    "components": N_("Components"),
    "labels": N_("Labels"),
}
PLANES_AT_ONCE, LONGEST_LABEL = 8, 3


@dataclass(frozen=True)
class FeatureMapPicture:
    """The images of a map, by page of the view."""

    layer: Layer
    lattice: Lattice
    pages: dict[str, list[MapImage]]
    classes: Sequence[str]
    caption: str


def _labelled(data: Dataset) -> tuple[tuple[str, ...], np.ndarray] | None:
    """The labels, and each row's index among them, from its class or from a column of names."""
    if known := clustering.known_classes(data):
        return known
    names = naming_column(data.table)
    return (names.labels, np.nan_to_num(names.values, nan=NOBODY).astype(int)) if names else None


def _label_image(names: Sequence[str], labels: np.ndarray) -> MapImage:
    colours = theme.current()
    inks = np.array([theme.rgb(colour) for colour in colours.classes])
    fills = np.where(labels[:, None] == NOBODY, theme.rgb(colours.well), inks[labels % len(inks)])
    texts = ["" if label == NOBODY else names[label] for label in labels]
    short = [text[: LONGEST_LABEL if text.isascii() else 1] for text in texts]
    return MapImage(
        _("label"), _("The commonest label among each neuron's rows"), texts, fills, short
    )


class FeatureMapView(View):
    """Shows a self-organising map as tiles, coloured by the quantity of the chosen page."""

    name = "map"
    title = N_("Map")
    help = N_(
        "Each tile is a neuron, in its place on the map. The U-matrix is its mean distance from "
        "its neighbours, so strong ridges part the clusters. Hits are the training rows that it "
        "wins. A component plane is its weight for one input, in the data's units. Labels come "
        "from a target with classes, or from a column of names. Point at a tile for its numbers."
    )
    order = 210
    in_report = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.switch, self.tiles = Switch({}), MapTiles()
        self.planes = SmallChoice(_("Inputs on show"))
        self.caption, self._legend = ShortLabel(look="caption"), Legend()
        layout = column(row(self.switch, self.planes, None, self._legend), spacing=0)
        layout.addWidget(self.tiles, 1)
        layout.addLayout(row(6, self.caption))
        self.setLayout(layout)
        self.planes.hide()
        self.switch.switched.connect(self._show_page)
        self.planes.activated.connect(self._show_page)
        self.tiles.hovered.connect(self._point_at)
        document.hover.neuron_changed.connect(self._light_up)

    @classmethod
    def applies(cls, project: Project) -> bool:
        layer = prototype_layer(project.network)
        return layer is not None and layer.topology != "none" and has_rows(project)

    def compute(self, project: Project) -> FeatureMapPicture:
        data, network, (weights, epoch) = project.data, project.network, project.shown_model
        layer = prototype_layer(network)
        assert data is not None and layer is not None
        lattice, colours, rows = lattice_of(layer), theme.current(), data.rows(Subset.training)
        assert lattice is not None
        (won_by, second), distances = two_nearest(network, weights, data.inputs[rows], layer)
        prototypes = unit_weights(network, weights, layer)
        gaps = clustering.neighbour_distances(lattice, prototypes)
        hits = clustering.hits(won_by, layer.size)

        def image(
            name: str, values: np.ndarray, colour: str, texts: Sequence[str] = ()
        ) -> MapImage:
            return MapImage(
                name, with_range(name, values), values.tolist(), shaded(values, colour), texts
            )

        planes = clustering.components(data, prototypes)
        pages = {
            "distances": [image(_("Distance to neighbours"), gaps, colours.accent)],
            "hits": [image(_("Rows won"), hits, colours.validation, [str(n or "") for n in hits])],
            "components": [
                image(data.table.title_of(name), each, colours.positive)
                for name, each in planes.items()
            ],
        }
        names: Sequence[str] = ()
        if labelled := _labelled(data):
            names, classes = labelled
            labels = clustering.commonest_classes(won_by, classes[rows], layer.size)
            pages["labels"] = [_label_image(names, labels)]
        caption = _("Epoch {epoch:,}: quantisation error {error}, topographic error {torn:.1%}")
        torn = 1 - lattice.are_neighbours(won_by, second).mean()
        caption = caption.format(epoch=epoch, error=short_number(distances[0].mean()), torn=torn)
        return FeatureMapPicture(layer, lattice, pages, names, caption)

    def prepare_for_presenting(self) -> None:
        self.caption.hide()  # the slide's heading has the epoch and the error

    def draw(self, picture: FeatureMapPicture) -> None:
        self.switch.offer({name: _(PAGES[name]) for name in picture.pages})
        self.planes.offer(page_titles(len(picture.pages["components"]), PLANES_AT_ONCE))
        self._show_page()

    def _show_page(self) -> None:
        picture, page = self.drawn, self.switch.chosen
        if picture is None or page not in picture.pages:
            return
        is_paged = page == "components" and self.planes.count() > 1
        first = PLANES_AT_ONCE * self.planes.currentIndex() if is_paged else 0
        self.planes.setVisible(is_paged)
        self.tiles.show_images(picture.lattice, picture.pages[page][first : first + PLANES_AT_ONCE])
        colours = theme.current().classes
        has_legend = page == "labels" and len(picture.classes) <= len(colours)
        self._legend.show_entries(zip(colours, picture.classes if has_legend else (), strict=False))
        self._light_up()

    def _point_at(self, unit: int) -> None:
        is_unit = unit >= 0 and self.drawn is not None
        self.document.hover.point_at(Neuron(self.drawn.layer.name, unit) if is_unit else None)

    def _light_up(self) -> None:
        picture, neuron = self.drawn, self.document.hover.neuron
        if picture is None:
            return
        if (
            neuron is None
            or neuron.layer != picture.layer.name
            or neuron.unit >= picture.layer.size
        ):
            self.tiles.light(-1)
            self.caption.setText(picture.caption)
            return
        self.tiles.light(neuron.unit)
        values = [image.values[neuron.unit] for image in self.tiles.images]
        texts = [value if isinstance(value, str) else short_number(value) for value in values]
        self.caption.setText(f"{neuron.title}:  {',  '.join(texts)}")

    def rows(self, picture: FeatureMapPicture) -> Iterable[Sequence[Cell]]:
        images = [image for page in picture.pages.values() for image in page]
        yield [_("neuron"), _("across"), _("down"), *(image.name for image in images)]
        for unit, place in enumerate(picture.lattice.places.tolist()):
            yield [unit + 1, *place, *(image.values[unit] for image in images)]
