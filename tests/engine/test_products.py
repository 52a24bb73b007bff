from itertools import product

import numpy as np
import pytest

from annsim.engine.jit.optional import Feature, require
from annsim.engine.maths.products import (
    ProductOptions,
    add_product,
    add_product_transposed,
    add_transposed_product,
)

# Units, inputs and samples, on each side of every size at which another method takes over.
SHAPES = list(product([1, 2, 7, 24, 25], [1, 3, 4, 11, 200], [1, 5, 31, 33, 128]))


@pytest.mark.parametrize("loops_if_thin", [False, True])
def test_every_way_of_multiplying_agrees_with_numpy(loops_if_thin):
    require(Feature.THIN_PRODUCTS)
    random, options = np.random.default_rng(0), ProductOptions(False, loops_if_thin)
    for units, inputs, samples in SHAPES:
        w = random.normal(size=(units, inputs))
        a, n = random.normal(size=(inputs, samples)), random.normal(size=(units, samples))
        for add, start, left, right, wanted in [
            (add_product, n, w, a, w @ a),
            (add_transposed_product, a, w, n, w.T @ n),
            (add_product_transposed, w, n, a, n @ a.T),
        ]:
            into = start.copy()
            add(into, left, right, options)
            np.testing.assert_allclose(into, start + wanted, atol=1e-12)
