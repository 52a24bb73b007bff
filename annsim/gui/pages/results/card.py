"""The cards that the Results page is made of."""

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from annsim.gui.widgets.basic import ShortLabel, column, heading, row


class ResultCard(QFrame):
    """A plot or a table in a rounded frame, under its title and a remark."""

    def __init__(self, title: str, remark: str, content: QWidget) -> None:
        super().__init__()
        self.setObjectName("card")
        self.content = content
        top = row(6, heading(title), spacing=6)
        top.addWidget(ShortLabel(remark, "caption"), 1)
        layout = column(top, spacing=4)
        layout.setContentsMargins(10, 12, 8, 8)
        layout.addWidget(content, 1)
        self.setLayout(layout)
        # The page shares out its room, whatever the content would like.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def hasHeightForWidth(self) -> bool:
        return False  # or a card with a legend that wraps would squeeze out its neighbours


class FigureCard(QFrame):
    """One score in large figures, with its title above and a comparison below."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.title, self.beside = ShortLabel(look="caption"), ShortLabel(look="caption")
        self.value = ShortLabel(look="headline")
        layout = column(self.title, self.value, self.beside, spacing=0)
        layout.setContentsMargins(16, 11, 10, 11)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
