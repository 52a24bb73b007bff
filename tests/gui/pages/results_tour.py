"""Fitted projects, and a walk through every part of the Results page."""

from functools import cache

import numpy as np
from PySide6.QtWidgets import QApplication

import annsim
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.table import Table
from annsim.gui.pages.results.card import ResultCard
from annsim.gui.pages.results.decision import ClassWeightsDialog
from annsim.gui.pages.results.page import TAB_TITLES, TABS
from annsim.gui.pages.results.sections import SectionedTab
from annsim.project.project import Project
from annsim.project.runs.precompile import SEQUENCE, compile_job
from annsim.project.templates.registry import TEMPLATES
from annsim.studies.fitting.automatic import RULES_USED, automatic_fit


@cache
def unfitted():
    """A quantity that hangs on x1 and x2, and two classes of which "1st" is rare. x3 is idle."""
    dice = np.random.default_rng(0)
    x = dice.uniform(-2, 2, (90, 3)).round(2)
    y = 3 * np.tanh(2 * x[:, 0]) + x[:, 1] + dice.normal(0, 0.2, 90)
    is_rare = x[:, 0] + dice.normal(0, 0.5, 90) > 1.4
    columns = [Column(name=f"x{place + 1}", values=x[:, place]) for place in range(3)]
    columns.append(Column(name="y", unit="MPa", role="target", values=y))
    columns.append(
        Column(name="z", kind="category", labels=("1st", "2nd"), values=1.0 * ~is_rare).as_target(
            "classification"
        )
    )
    return Project(data=Dataset.prepare(Table(name="试验", columns=tuple(columns))))


@cache
def fitted():
    for rule in RULES_USED:
        compile_job(rule)
    return automatic_fit(unfitted())


@cache
def studied():
    project = fitted()
    wanted = {"sweep": {"values": "1, 2"}, "optimise": {}, "importance": {"networks": 1}}
    for kind, options in wanted.items():
        project = annsim.with_study(project, annsim.study(project, kind, **options))
    return project


@cache
def sequences():
    """A fitted series, and a network that is trained on a plant. Their columns are y and u."""
    compile_job(SEQUENCE)
    y = np.arange(48) + np.tile([0, 9, 4, 1], 12) + np.random.default_rng(0).normal(0, 0.3, 48)
    plant = TEMPLATES["lagged_bp"].apply(Project()).train(epochs=5)
    return {"series": annsim.fit({"y": y}, lags="auto"), "plant": plant}


def turn_to(user, tab):
    """Click the Results page and one of its tabs, by name, and return what that holds."""
    user.click(user.window.top_bar.switch["results"])
    page = user.window.results_page
    user.click(page.tabs, page.tabs.tabRect(list(TAB_TITLES).index(tab)).center())
    user.settle()
    return page.contents[page.tab]


def _page_and_menus(user):
    user.settle()
    yield user.window
    for card in user.window.results_page.findChildren(ResultCard):
        if card.more.isVisible() and card.more.isEnabled():
            user.click(card.more)
            yield card.menu
            card.menu.close()


def parts_of_results(user):
    """Yield the window in each state of the page, and each menu and dialog while it is open."""
    user.document.open(unfitted())
    for tab in TABS["table"]:
        turn_to(user, tab)
        yield user.window
    user.window.fit()
    yield user.window
    user.window.fitting.cancel()
    user.document.open(studied())
    for tab in TABS["table"]:
        content = turn_to(user, tab)
        for section in content.buttons.values() if isinstance(content, SectionedTab) else [None]:
            if section is not None:
                user.click(section)
            yield from _page_and_menus(user)
    QApplication.clipboard().setText("x1\tx2\tx3\ty\tz\n0\t1\t9\t1\t2nd\n1\t1\t0\t4\t1st\n")
    content.sheet.paste()
    yield from _page_and_menus(user)
    summary = turn_to(user, "summary").content
    user.window.results_page.findings.choose_target("z")
    yield from _page_and_menus(user)
    for opener, owner in (
        (summary.models.adder, summary.models),
        (summary.classes.decision.weigher, summary.classes.decision),
    ):
        user.click(opener)
        yield owner.menu
        owner.menu.close()
    user.click(turn_to(user, "optimise").form.mixer)
    yield (dialog := user.dialog())
    dialog.reject()
    (dialog := ClassWeightsDialog(user.window, user.document, "z", ["1st", "2nd"])).open()
    yield dialog
    dialog.reject()
    yield from _parts_for_sequences(user)


def _parts_for_sequences(user):
    for kind, project in sequences().items():
        user.document.open(project)
        for tab in TABS[kind][:2]:
            turn_to(user, tab)
            yield from _page_and_menus(user)
