"""A simulated class for the lab on BP. Its students work the numbers out by hand, in numpy."""

import json

import numpy as np

from annsim.homework import edits
from annsim.project.edits import setup
from annsim.project.lessons.catalogue import open_lesson

LAB = "lab-bp"
POINTS = [1, 1, 2, 2, 2]  # of the four numbers and the goal


def by_hand(weights):
    """The lab's four numbers: a, e, δ and the new first weight, for p = 0.73 and t = 2."""
    w, b, v, c = weights[0:2], weights[2:4], weights[4:6], weights[6]
    a = np.tanh(0.73 * w + b)
    e = 2 - (v @ a + c)
    delta = (1 - a**2) * v * e
    return [a[0], e, delta[0], w[0] + 0.1 * delta[0] * 0.73]


def begun(number, name="Ann"):
    return edits.with_student(edits.for_students(open_lesson(LAB)), number, name)


def answered(project, texts):
    for question, text in zip(edits.assignment_of(project).questions, texts, strict=False):
        project = edits.with_answer(project, question, str(text))
    return project


def finished(number, name="Ann"):
    """The work of a student who gets everything right."""
    project = begun(number, name)
    numbers = [f"{value:.4f}" for value in by_hand(project.weights)]
    words = f"The slope 1 − a² is then near 0, and so δ is small too, says student {number}."
    project = answered(project, [*numbers, "", words])
    for seed in range(20):
        trained = project.train(epochs=20_000)
        if trained.run.stopped_by == "goal":
            return trained
        project = setup.with_seed(project, project.seed + seed + 1)
    raise AssertionError("no start reached the goal")


def tampered(path, change):
    document = json.loads(path.read_text("utf-8"))
    change(document)
    path.write_text(json.dumps(document), "utf-8")


def number_of(student):
    return f"0024{student:04}"


def make_class(folder, size=60):
    """Write a class's files. Returns the roster, and the marks and the flags that they deserve."""
    roster = [(number_of(n), f"学生{n}") for n in range(size)]
    marks = {number: [*POINTS, None] for number, _name in roster}
    work = [finished(*student) for student in roster]
    paths = [folder / f"{number}-{name}.annsim" for number, name in roster]
    flags = set()

    def expect(student, own_marks=None, flag=None):
        marks[number_of(student)] = own_marks or marks[number_of(student)]
        flags.update([(flag, number_of(student))] if flag else [])

    exact = by_hand(begun(number_of(1)).weights)
    work[1] = answered(
        work[1], [-exact[0] - 0.5, exact[1] + 0.002, "δ", f"{exact[3]:.4f}".replace(".", ",")]
    )
    expect(1, [0, 0, 0, 2, 2, None])
    work[2] = begun(*roster[2])
    expect(2, [0] * 6)
    work[3] = answered(work[3], by_hand(begun(number_of(20)).weights))
    expect(3, [0, 0, 0, 0, 2, None], "borrowed")
    work[4] = work[4].train("trainlm", epochs=50_000, goal=1e-6)
    expect(4, [1, 1, 2, 2, 0, None])
    work[5] = work[21].but(work=work[21].work.but(number=number_of(5)))
    expect(5, [0, 0, 0, 0, 2, None], "borrowed")
    expect(5, flag="unlisted")  # as it still has the other's name
    expect(21, flag="borrowed")
    work[6] = begun(*roster[6]).but(work=work[6].work).train(epochs=1)
    expect(6, [1, 1, 2, 2, 0, None])
    work[7] = answered(work[7], [9, 9, 9, 9])
    expect(7, [0, 0, 0, 0, 2, None], "altered")
    easy = begun(*roster[8]).but(work=work[8].work)
    table = easy.data.table.with_columns([easy.data.table.targets[0].but(values=[0.3, 0.2, 0.1])])
    work[8] = easy.but(data=easy.data.with_table(table)).train()
    expect(8, [1, 1, 2, 2, 0, None], "altered")
    for project, path in zip(work, paths, strict=True):
        project.save(path)

    tampered(paths[6], lambda document: document["run"].update(stopped_by="goal"))
    tampered(
        paths[7],
        lambda document: [
            question.update(tolerance=100, points=50)
            for question in document["lesson"]["assignment"]["questions"][:4]
        ],
    )
    paths[9].write_bytes(paths[9].read_bytes()[:3000])
    expect(9, [None] * 6, "damaged")
    paths[10].unlink()
    expect(10, [None] * 6, "missing")
    begun(*roster[11]).save(folder / "an earlier try.annsim")
    expect(11, flag="doubled")
    open_lesson("lab-perceptron").save(paths[12])
    expect(12, [None] * 6, "other")
    return roster, marks, flags
