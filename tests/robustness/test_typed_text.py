"""Whatever is typed as a formula or a plant, or is left of a TSPLIB file, gives data or a sentence.

ANNSIM_DAMAGE_CASES sets how many of each are tried.
"""

import os
import random
from collections import Counter

import numpy as np
import pytest

from annsim.data.examples.generators import Plant, TypedFunction
from annsim.errors import InputError
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.salesman import open_cities, with_cities
from tests.robustness.damage import slipped

N_CASES = int(os.environ.get("ANNSIM_DAMAGE_CASES", "150"))
FORMULAS = ["sin(2*pi*x) * exp(-x)", "x1^2 - max(x1, x2) % 3", "1 / (2 + x.^2) + sqrt(abs(x))"]
PLANTS = ["y(k+1) = y(k) / (1 + y(k)^2) + u(k)^3", "y[k] = 0.5*y[k-2] + tanh(u[k-3]) + sin(k)"]
HEAD = "NAME: four\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: "
PLACES = "\nNODE_COORD_SECTION\n1 0 0\n2 3.5 0\n3 3 4\n4 0 4\nEOF\n"
CITIES = [
    *(HEAD + kind + PLACES for kind in ("EUC_2D", "GEO", "ATT")),
    f"{HEAD}EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n1 2 3\n4 5\n6\n",
]


def formula(dice, _folder):
    return TypedFunction.checked(formula=slipped(FORMULAS, dice), rows=20).generate()


def plant(dice, _folder):
    return Plant.checked(equation=slipped(PLANTS, dice), rows=30).generate()


def cities(dice, folder):
    (folder / "four.tsp").write_bytes(slipped(CITIES, dice).encode(errors="surrogatepass"))
    project = with_cities(Project(), open_cities(folder / "four.tsp"))
    Trainer(project).advance(1)
    return project.data


@pytest.mark.filterwarnings("error::SyntaxWarning")
@pytest.mark.parametrize("make", [formula, plant, cities])
def test_a_slip_gives_data_or_a_sentence(make, tmp_path):
    outcomes = Counter()
    for seed in range(N_CASES):
        try:
            data = make(random.Random(seed), tmp_path)
        except InputError as error:
            assert str(error).endswith((".", "?")), seed
            outcomes["refused"] += 1
        else:
            assert np.isfinite(data.inputs).all(), seed
            outcomes["accepted"] += 1
    print(outcomes)
    assert outcomes["refused"] and outcomes["accepted"]
