"""One case, fitted with no option but the target: by annsim, by CatBoost, or by release 49f6663."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd

import annsim

# It runs in the release's own checkout, and prints the processor time and the answers.
RELEASE_SCRIPT = """
import json, sys, time, warnings
import annsim
from annsim.engine.evaluate import outputs

warnings.simplefilter("ignore")
train, test, target = sys.argv[1:]
annsim.fit([[i, i % 3] for i in range(12)], [i * i / 7 for i in range(12)])  # loads the kernels
started = time.process_time()
project = annsim.fit(train, target)
seconds, coding = time.process_time() - started, project.data.coding
if classes := getattr(coding.targets[0], "classes", None):
    table = annsim.read_table(test)
    inputs = coding.encode_inputs([table.column(each.name) for each in coding.inputs])
    found = outputs(project.network, project.kept_weights, inputs).T
    answers = dict(zip(classes, [*(1 - found), *found] if len(found) == 1 else found))
else:
    answers = {target: project.predict(test)}
print(json.dumps([seconds, {name: column.tolist() for name, column in answers.items()}]))
"""


@dataclass(frozen=True)
class Result:
    error: float  # on the test rows: the RMSE, or the log loss
    seconds: float  # of processor time


@dataclass(frozen=True)
class OwnResult(Result):
    stated: float  # the error that the fit itself reports, from its held-out predictions
    accuracy: float | None
    coverage: float | None  # the share of the test rows within their 90% intervals
    file_bytes: int


def actual_values(case):
    return pd.read_csv(case.test, dtype={case.target: str if case.has_classes else float})[
        case.target
    ].to_numpy()


def error_of(case, answers):
    """The error of some answers: a column named as the target, or one for each class."""
    actual = actual_values(case)
    if not case.has_classes:
        return float(np.sqrt(np.mean((np.array(answers[case.target]) - actual) ** 2)))
    given = [answers[label][row] for row, label in enumerate(actual)]
    return float(-np.log(np.maximum(given, 1e-15)).mean())


def by_annsim(case, folder):
    started = time.process_time()
    project = annsim.fit(case.train, case.target)
    seconds, target, actual = time.process_time() - started, case.target, actual_values(case)
    project.save(saved := folder / "fit.annsim")
    columns, stated = project.predict_columns(case.test), annsim.metrics(project)[target]["test"]
    if not case.has_classes:
        is_within = (columns[f"{target}_low"] <= actual) & (actual <= columns[f"{target}_high"])
        columns = {target: project.predict(case.test)}
        scores = stated["rmse"], None, is_within.mean()
    else:
        columns = {label: columns[f"{target}_p_{label}"] for label in np.unique(actual)}
        answered = np.array(list(columns))[np.argmax(list(columns.values()), axis=0)]
        scores = stated["log_loss"], np.mean(answered == actual), None
    return OwnResult(error_of(case, columns), seconds, *scores, saved.stat().st_size)


def by_catboost(case):
    import catboost

    train, test = (
        pd.read_csv(path, dtype={case.target: str} if case.has_classes else None)
        for path in (case.train, case.test)
    )
    targets = train.pop(case.target)
    texts = list(train.select_dtypes(exclude=["number", "bool"]))
    train, test = (each[train.columns].fillna(dict.fromkeys(texts, "?")) for each in (train, test))
    kind = catboost.CatBoostClassifier if case.has_classes else catboost.CatBoostRegressor
    model = kind(cat_features=texts, thread_count=1, verbose=0, allow_writing_files=False)
    started = time.process_time()
    model.fit(train, targets)
    seconds = time.process_time() - started
    if case.has_classes:
        answers = dict(zip(model.classes_, model.predict_proba(test).T, strict=True))
    else:
        answers = {case.target: model.predict(test)}
    return Result(error_of(case, answers), seconds)


def by_release(case, checkout):
    command = [sys.executable, "-c", RELEASE_SCRIPT, case.train, case.test, case.target]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    done = subprocess.run(
        command, cwd=checkout, env=environment, check=True, stdout=subprocess.PIPE
    )
    seconds, answers = json.loads(done.stdout)
    return Result(error_of(case, answers), seconds)
