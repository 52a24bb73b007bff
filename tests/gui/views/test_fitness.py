import numpy as np

from annsim.project.edits import setup
from annsim.project.runs.precompile import compile_job
from tests.support import errors, wavy_project


def test_the_fitness_view_shows_the_generations_of_the_search_only(start_annsim):
    compile_job("ga")
    project = setup.with_stage_added(wavy_project(epochs=3), "ga", 0)
    user = start_annsim(setup.with_recipe_settings(project, {"ga.epochs": 12}))
    user.click(user.window.toolbar.train)
    user.wait_until(lambda: user.project.epoch == 15)
    user.window.view_area.show_tab("fitness")
    user.settle()
    view = user.window.view_area.views["fitness"]
    _headings, *rows = view.rows(view.drawn)
    generations, best, mean = np.transpose(rows)
    assert generations.tolist() == list(range(1, 13))
    assert np.array_equal(best, errors(user.project)[1:13])
    assert np.allclose(view.mean.getData()[1], np.log10(mean))
