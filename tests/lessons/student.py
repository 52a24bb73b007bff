"""Presses a lesson's buttons, with no window."""

import numpy as np

from annsim.analysis.scores.metrics import metrics
from annsim.project.lessons import experiments
from annsim.project.prediction.predict import predict
from annsim.project.runs.trainer import Trainer
from annsim.project.values.study_specs import Spec
from annsim.studies.fitting.automatic import automatic_fit
from annsim.studies.run import run_study


class Student:
    def __init__(self, project):
        self.project, self.pressed = project, set()

    def press(self, number):
        """The project once the button has done its work, or for a study, its table."""
        self.pressed.add(number)
        experiment = self.project.lesson.experiments[number]
        self.project = project = experiments.with_experiment_setup(self.project, experiment)
        then = experiment.then
        if isinstance(then, Spec):
            return run_study(project, then).results.records()
        if then == "train":
            self.project = project.train()
        elif then == "fit":
            self.project = automatic_fit(project)
        elif then != "wait":
            trainer = Trainer(project)
            trainer.advance(
                **{"steps": 1} if then == "sample" else {"until_epoch": project.epoch + 1}
            )
            self.project = trainer.snapshot()
        return self.project


def ending(project):
    return project.epoch, project.run.stopped_by


def accuracy(project, subset="training"):
    (scores,) = metrics(project).values()
    return scores[subset]["accuracy"]


def answers(project):
    """What the model gives for its own rows."""
    return predict(project, project.data.table).as_array()


def distance_from_sine(project):
    """The RMS gap between the model and sin 3x, between the samples as well as on them."""
    x = np.linspace(-0.85, 0.85, 401)
    return np.sqrt(np.mean((project.predict(x[:, None]) - np.sin(3 * x)) ** 2))
