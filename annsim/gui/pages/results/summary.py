"""The Summary tab of the Results page: the main scores, and the views that show them best."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from annsim.export.report.tables import Headline, headlines, scores_of
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.card import FigureCard, ResultCard
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.views.base import View, has_rows
from annsim.gui.views.dock import Dock
from annsim.gui.views.scores.residuals import Residuals
from annsim.gui.views.scores.scores import Scores
from annsim.gui.widgets.basic import column, row
from annsim.i18n import N_, _
from annsim.project.project import Project

GAP = 12  # pixels between cards
N_FIGURES = 3
HEIGHT_SHARES = (6, 5)  # of the cards under the main scores
CARD_WORDS = {  # by the view's name: a card's title and its remark
    "regression": (N_("Predicted against actual"), N_("a perfect model is on the diagonal")),
    "confusion": (N_("Predicted against actual"), N_("right answers are on the diagonal")),
    "scores": (N_("Scores"), N_("only the test rows give an honest score")),
    "residuals": (N_("Residuals"), N_("what the model has missed")),
}


def card_of(kind: type[View], document: Document, figures: FigureCommands) -> ResultCard:
    """A card that holds a new view of this kind."""
    title, remark = CARD_WORDS.get(kind.name, (kind.title, ""))
    return ResultCard(_(title), remark and _(remark), Dock(kind(document), figures))


class MainScores(QWidget):
    """A row of cards with the model's main scores, each beside the linear model's."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.cards = [FigureCard() for _place in range(N_FIGURES)]
        self.setLayout(row(*self.cards, spacing=GAP))
        ViewUpdater(self, document, self._compute, self._draw, Scores.needs)

    def _compute(self, project: Project) -> list[Headline]:
        return list(headlines(project, *scores_of(project))) if has_rows(project) else []

    def _draw(self, scores: list[Headline] | None) -> None:
        scores = scores or []
        for card, score in zip(self.cards, scores, strict=False):
            card.title.setText(score.title)
            card.value.setText(score.value)
            card.beside.setText(score.beside)
        for place, card in enumerate(self.cards):
            card.setVisible(place < len(scores))


class ResultsSummary(QWidget):
    """The first of `views` at the left, and the others at the right under the main scores."""

    def __init__(
        self, document: Document, figures: FigureCommands, views: Sequence[type[View]]
    ) -> None:
        super().__init__()
        self.scores = MainScores(document)
        self.cards = [card_of(kind, document, figures) for kind in views]
        right, layout = column(self.scores, spacing=GAP), row(spacing=GAP)
        for card, share in zip(self.cards[1:] or self.cards, HEIGHT_SHARES, strict=False):
            right.addWidget(card, share)
        if self.cards[1:]:
            layout.addWidget(self.cards[0], 9)
        layout.addLayout(right, 10)
        self.setLayout(layout)
        if (residuals := self.findChild(Residuals)) is not None:
            residuals.switch.buttons["residuals"].setChecked(
                True
            )  # the page that suits a small card
