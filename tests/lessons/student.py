"""Presses a lesson's buttons, with no window."""

from collections import deque

from annsim.project import lesson_edits
from annsim.project.lesson import Race
from annsim.project.training import Trainer
from annsim.studies import race


class Student:
    def __init__(self, project):
        self.project, self.pressed = project, set()

    def press(self, number):
        """The project once the button has done its work, or for a race, every entrant."""
        self.pressed.add(number)
        experiment = self.project.lesson.experiments[number]
        self.project = project = lesson_edits.tried(self.project, experiment)
        then = experiment.then
        if isinstance(then, Race):
            field = race.entrants(
                project, then.rules, {then.vary: then.values} if then.vary else {}
            )
            with race.threads() as executor:
                return deque(race.race(field, executor), 1).pop()
        if then == "train":
            self.project = project.train()
        elif then != "wait":
            trainer = Trainer(project)
            trainer.advance(
                **{"steps": 1} if then == "sample" else {"until_epoch": project.epoch + 1}
            )
            self.project = trainer.snapshot()
        return self.project
