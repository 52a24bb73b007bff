"""A small sound file of each kind that annsim opens, for the fuzzers to drop or to damage."""

import json
import shutil
from functools import cache

from annsim.bench.presets import preset_bench
from annsim.homework import edits
from annsim.project.edits.control import control_project
from annsim.project.lessons import editing
from annsim.project.lessons.catalogue import open_lesson
from annsim.project.values.words import rewritten
from tests.gui.pages.results_tour import fitted, sequences
from tests.homework.classroom import LAB, answered, begun, finished
from tests.matlab_workspaces import save_study
from tests.support import wavy_project

TRIAL = {"steps": 60, "reference": [1, 2], "limits": [-5, 5]}
BENCHES = [
    TRIAL | {"numerator": [2.5], "denominator": [6, 1], "dead_time": 1.5, "sample_time": 0.5},
    TRIAL | {"equation": "y(k) = 0.8*y(k-1) + u(k-2)", "load": [[30, -1]], "gain": [[9, 2]]},
    TRIAL | {"equation": "y(k) = 0.5*y(k-1) + tanh(u(k-1))", "reference": "sin(t/9)"},
    TRIAL | {"numerator": [1], "denominator": [1, 2, 1], "start_gains": [1, 0.1, None]},
    TRIAL | {"equation": "y(k) = u(k-1)", "noise": 0.1, "start_output": 1, "start_input": 1},
    {"model": "plant.annsim", "steps": 60},
]
SCRIPTS = [
    """% 拟合
hidden = [4 3];
net = feedforwardnet(hidden, 'traingdm');
net.trainParam.epochs = 50; net.trainParam.lr = 0.2;
net.layers{1}.transferFcn = 'logsig';
net.divideParam.trainRatio = 50/100; net.divideParam.valRatio = 0.2;
net = train(net, x, t);
""",
    """P = [0 1 2 3; 1 0 1 0]; T = [0 1 4 9];
[pn, ps] = mapminmax(P, 0, 1); tn = (T - min(T)) / (max(T) - min(T));
net = newff(minmax(pn), [6 1], {'tansig', 'purelin'}, 'trainlm');
net.trainParam.goal = 1e-3;
for i = 1:3, net = train(net, pn, tn); end
""",
    "spread = 0.5;\nnet = newrb(P, T, 0.01, spread, 8, 2);",
    "net = narxnet(1:2, 1:2, 3);\nnet.divideFcn = 'divideblock';",
    "net = selforgmap([2 3], 20, 1, 'gridtop');\nnet.trainParam.epochs = 5;",
]
TEXTS = {
    "numbers.csv": "a,b,y\n" + "".join(f"{i % 7},{i % 5 or ''},{i % 11 / 3}\n" for i in range(70)),
    "classes.csv": "x,c,kind\n" + "".join(f"{i},{'pq'[i % 2]},{'rgb'[i % 3]}\n" for i in range(12)),
    "series.csv": "y\n" + "".join(f"{i % 9 / 4}\n" for i in range(60)),
    "months.csv": "month,shop,sales\n"
    + "".join(f"{2000 + i // 12}-{i % 12 + 1:02},{'AB'[i % 2]},{i + i % 12}\n" for i in range(40)),
    "one.csv": "a,b\n1,2\n",
    "roster.csv": "学号,姓名\n0042,Ann\n0043,Bo\n0044,Cy\n",
    "cities.tsp": "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
    "1 0 0\n2 0 5\n3 6 5\n4 7 1\nEOF\n",
    "broken.annsim": '{"format": "annsim", "version": 1, "weights": [1]}',
    "bench.json": json.dumps(BENCHES[0]),
    "recipe.m": SCRIPTS[0],
    "typed.m": SCRIPTS[1],
}


@cache
def homework():
    return edits.for_students(open_lesson(LAB))


@cache
def own_lesson():
    project = wavy_project("traingd", rows=30, epochs=40).but(notes="# Why\n\nDoes $E$ fall?")
    lesson = editing.lesson_draft(project).but(title=rewritten(None, "Mine"))
    lesson = editing.with_button(lesson, project.train(epochs=2), keeps_training=True)
    return project.but(lesson=editing.with_button(lesson, project.but(seed=5)))


def write_class(folder):
    """A lecturer's homework, and what two students handed in, as a folder and as a zip."""
    homework().save(folder / "homework.annsim")
    (folder / "class").mkdir()
    finished("0042").save(folder / "class" / "0042-Ann.annsim")
    answered(begun("0043", "Bo"), ["1", "x"]).save(folder / "class" / "0043-Bo.annsim")
    shutil.make_archive(folder / "class", "zip", folder / "class")


def write_user_files(folder):
    for name, text in TEXTS.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "lessons").mkdir()
    projects = sequences() | {
        "fitted": fitted(),
        "wavy": wavy_project("traingd", epochs=10**6, max_fail=0),
        "bench": control_project(preset_bench("bp_textbook"), "bp_pid"),
        "work": begun("0044", "Cy"),
        "lessons/own": own_lesson(),
    }
    for name, project in projects.items():
        project.save(folder / f"{name}.annsim")
    save_study(folder / "student.mat")
    write_class(folder)
