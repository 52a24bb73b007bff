"""From a plant's log to a controller in C, all in the window."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMessageBox
from scipy.signal import lfilter

from annsim.analysis.scores.control import trace_of
from annsim.gui.state.training_thread import FULL_SPEED
from annsim.project.edits.control import change_bench
from tests.export.stepping import STRICT, program, run

DRIVER = """
#include <stdio.h>
#include "winner.c"
int main(void) {
    State state;
    double r, y;
    FILE *file = fopen("trial.txt", "r");
    init(&state);
    while (fscanf(file, "%lf %lf", &r, &y) == 2) printf("%.17g\\n", step(&state, r, y));
    return 0;
}
"""


def write_log(path):
    """A heater with two lags and a delay, which is driven by steps of many heights."""
    random = np.random.default_rng(0)
    u = random.uniform(3, 7, 60).repeat(8)
    y = 40 + lfilter([0, 0, 0, 0.3, 0.2], [1, -1.3, 0.4], u - 5) + random.normal(0, 0.02, u.size)
    np.savetxt(path, np.c_[u, y], "%.4f", ",", header="power,temperature", comments="")


def test_a_log_is_identified_and_controlled_and_the_winner_runs_in_c(start_annsim, tmp_path):
    user = start_annsim()
    window = user.window
    user.document.training.worker.speed = FULL_SPEED
    write_log(tmp_path / "heater.csv")
    user.drop_file(tmp_path / "heater.csv")
    user.settle()
    user.click_button(window.data_page, "Use past values")
    user.settle()
    user.press("F7")
    user.settle()
    user.click(window.top_bar.buttons["close_loop"])
    user.click_button(user.dialog(QMessageBox), "Save")
    user.give_file(tmp_path / "model.annsim")
    user.wait_until(lambda: user.project.bench)
    user.settle()
    assert user.project.bench.model.input_name == "power"
    assert user.document.is_modified and user.document.path is None

    chart = window.view_area.views["trial"].chart
    user.click(chart, QPoint(round(chart.x_of(600)), 40))
    user.pick(chart.menu, "Change the plant's gain at 600 s…")
    user.click(user.dialog().accept_button)
    user.settle()
    assert user.project.bench.gain == ((600, 3),)

    user.click(window.toolbar.race)
    race = user.dialog()
    user.settle()
    winner, *_others, tuned, _hindsight = race.table.texts
    assert (winner[1], tuned[1]) == ("stable", "oscillating") and winner[0] in race.headline.text()
    user.click(race.user)
    user.settle()
    assert window.view_area.views["trial"].scores.texts[0][:3] == winner[:3]

    gains = window.gains_slot.content
    user.click(gains.exporter)
    user.pick(gains.menu, window.commands["export.c"].text())
    user.give_file(tmp_path / "winner.c")
    user.settle()
    user.click(window.toolbar.train)  # the file starts from the weights that this trial starts from
    user.settle()
    trace = trace_of(user.project)
    np.savetxt(tmp_path / "trial.txt", np.c_[trace.r, trace.measured])
    (tmp_path / "main.c").write_text(DRIVER)
    run(program("gcc"), *STRICT, "main.c", "-o", "main", "-lm", cwd=tmp_path)
    u = np.array(run(tmp_path / "main", cwd=tmp_path).split(), float)
    assert user.project.epoch == 2 and np.abs(u - trace.u).max() < 1e-9

    user.document.edit("", lambda project: change_bench(project, equation="y(k) = u(k-1)"))
    window.benches.choose_model()
    user.give_file(tmp_path / "model.annsim")
    user.wait_until(lambda: user.project.bench.model)
    assert user.project.bench.model.target.name == "temperature"
