"""Simulated plants, each with a test signal of its own and sensor noise, and a reference ARX."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.signal import lfilter, lfiltic


def steps(random, n_rows, low, high, longest):
    """Steps of random heights, each held for 1 to `longest` rows."""
    ends = random.integers(1, longest + 1, n_rows).cumsum()
    return random.uniform(low, high, n_rows)[np.searchsorted(ends, range(n_rows), side="right")]


@dataclass(frozen=True)
class MadePlant:
    """x(k+1) = advance(x(k), u(k − delay)), of which the sensor gives `sense(x(k))` with noise."""

    advance: Callable
    start: tuple[float, ...]
    signal: tuple[float, float, int]  # the lowest and highest input, and the longest hold
    sense: Callable = lambda x: x[0]
    delay: int = 0

    def record(self, seed, n_rows=1000, noise=0.05):
        """A log of u and y. The noise's deviation is a share of the true output's."""
        random, n_before = np.random.default_rng(seed), 100
        u, x = steps(random, n_before + n_rows, *self.signal), self.start
        y = np.zeros(u.size)
        for k in range(self.delay, u.size):
            y[k], x = self.sense(x), self.advance(*x, u[k - self.delay])
        u, y = u[n_before:], y[n_before:]
        return {"u": u, "y": y + noise * y.std() * random.normal(size=n_rows)}


def _tanks(lower, upper, u):
    """A pump fills the upper tank, which drains into the lower. Half of its overflow gets there."""
    for _part in range(4):
        between = 0.05 * np.sqrt(upper)
        upper += 0.045 * u - between
        lower += between + 0.5 * max(upper - 10, 0) - 0.048 * np.sqrt(lower)
        lower, upper = min(max(lower, 0), 10), min(max(upper, 0), 10)
    return lower, upper


def _pendulum(angle, speed, u):
    for _part in range(5):
        speed += 0.08 * (u - np.sin(angle) - 0.5 * speed)
        angle += 0.08 * speed
    return angle, speed


def _reactor(product, reagent, u):
    """The van de Vusse reactor, whose yield rises with the flow and then falls."""
    for _part in range(10):
        product += 0.0003 * (50 * reagent - (100 + u) * product)
        reagent += 0.0003 * (u * (10 - reagent) - 50 * reagent - 10 * reagent**2)
    return product, reagent


def _duffing(place, speed, u):
    for _part in range(8):
        speed += 0.05 * (u - place - 2 * place**3 - 0.6 * speed)
        place += 0.05 * speed
    return place, speed


def _furnace(wall, core, u):
    """A heater, whose power is the square of its voltage, and a wall that radiates."""
    return wall + 0.15 * (core - wall) - 0.1 * wall**4, core + 0.1 * (u * u - core + wall / 2)


def _narrow_tanks(lower, upper, u):
    """Both tanks are often full, and what they spill is lost."""
    for _part in range(4):
        between = 0.06 * np.sqrt(upper)
        upper = min(max(upper + 0.2 * u - between, 0), 4)
        lower = min(max(lower + between - 0.065 * np.sqrt(lower), 0), 3)
    return lower, upper


def _chemostat(cells, food, u):
    """Cells that grow by Monod's law, in a vessel that is diluted at the rate u."""
    for _part in range(10):
        growth = food / (0.4 + food) * cells
        cells += 0.05 * (growth - u * cells)
        food += 0.05 * (u * (1 - food) - 2 * growth)
    return cells, food


def _dead_zone(u):
    return np.sign(u) * max(abs(u) - 0.4, 0)


# The method was tuned on these.
TUNED = {
    "two tanks that overflow": MadePlant(_tanks, (5, 5), (0.5, 5.5, 60)),
    "y/(1 + y²) + u³": MadePlant(lambda y, u: (y / (1 + y * y) + u**3,), (0,), (-1.5, 1.5, 6)),
    "valve with a dead zone": MadePlant(
        lambda y, z, u: (1.5 * y - 0.7 * z + _dead_zone(u), y), (0, 0), (-1, 1, 15), delay=3
    ),
    "saturating sensor": MadePlant(
        lambda x, u: (0.85 * x + 0.45 * u,), (0,), (-1, 1, 20), lambda x: np.tanh(x[0])
    ),
    "van de Vusse reactor": MadePlant(_reactor, (1, 3), (5, 120, 25)),
    "pendulum": MadePlant(_pendulum, (0, 0), (-0.65, 0.65, 20)),
    "hardening spring": MadePlant(_duffing, (0, 0), (-2, 2, 12)),
    "radiating furnace": MadePlant(_furnace, (0.5, 0.5), (0, 1.3, 40), delay=12),
    "bilinear heat exchanger": MadePlant(
        lambda y, u: (0.9 * y + 0.5 * u * (1 - y),), (0,), (0, 1, 20), delay=1
    ),
    "square law, no linear part": MadePlant(
        lambda y, u: (0.7 * y + u * u,), (0,), (-1, 1, 8), delay=5
    ),
    "Narendra's second example": MadePlant(
        lambda y, z, u: (y * z * (y + 2.5) / (1 + y * y + z * z) + u, y), (0, 0), (-2, 2, 5)
    ),
    "faster up than down": MadePlant(
        lambda y, u: (y + (0.4 if u > y else 0.06) * (u - y),), (0,), (0, 1, 30)
    ),
    "linear, second order": MadePlant(
        lambda y, z, u: (1.7 * y - 0.75 * z + u, y), (0, 0), (-1, 1, 15), delay=2
    ),
}
# These were first tried once the method was fixed.
UNTUNED = {
    "two other tanks that overflow": MadePlant(_narrow_tanks, (2, 2), (0, 1, 40), delay=2),
    "pH of a stirred tank": MadePlant(
        lambda x, u: (0.85 * x + 0.15 * u,), (0,), (-1, 1, 20), lambda x: np.arcsinh(15 * x[0]), 4
    ),
    "fan with square drag": MadePlant(
        lambda y, u: (y + 0.3 * (u - y * abs(y)),), (0,), (-1, 1, 25), delay=1
    ),
    "valve with a rate limit": MadePlant(
        lambda y, z, u: (0.7 * y + 0.3 * z, z + np.clip(u - z, -0.12, 0.12)), (0, 0), (-1, 1, 20)
    ),
    "chemostat": MadePlant(_chemostat, (0.3, 0.4), (0.05, 0.6, 40), lambda x: x[1]),
    "equal-percentage valve": MadePlant(
        lambda y, z, u: (0.8 * y + 0.2 * z, 0.7 * z + 0.3 * 30 ** (u - 1)),
        (0, 0),
        (0, 1, 25),
        delay=6,
    ),
}

WARM_UP = 20  # rows of a record that are only ever the past
ORDERS = list(product(range(1, 5), range(1, 5), range(16)))  # a, b and the delay


def arx_errors(record, learned, other, a, b, delay):
    """The free-run errors on `other` of least squares on the `learned` rows of `record`."""

    def terms(u, y, k):
        past = [y[k - lag] for lag in range(1, a + 1)]
        return np.column_stack([*past, *(u[k - delay - lag] for lag in range(b)), np.ones(k.size)])

    w = np.linalg.lstsq(terms(*record, learned), record[1][learned], rcond=None)[0]
    u, y, rows = other
    poles = np.append(1, -w[:a])
    state = lfiltic([1], poles, y[rows[0] - a : rows[0]][::-1])
    return lfilter([1], poles, terms(u, y, rows)[:, a:] @ w[a:], zi=state)[0] - y[rows]


def rms(errors):
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.sqrt(np.mean(np.square(errors))), nan=np.inf))


def best_arx(first, second):
    """Two free-run RMSEs on the second record, of ARX models that are fitted to the first.

    One has the orders that run free best on each quarter of the first record, when fitted to the
    rest. The other has those that are best on the second record itself, in hindsight.
    """
    rows, scored = (np.arange(WARM_UP, record[0].size) for record in (first, second))
    quarters = [(np.setdiff1d(rows, part), (*first, part)) for part in np.array_split(rows, 4)]
    held_out = [
        rms(np.concatenate([arx_errors(first, *each, *orders) for each in quarters]))
        for orders in ORDERS
    ]
    errors = []
    for a, b, delay in ORDERS:
        learned = np.arange(max(a, delay + b - 1), first[0].size)
        errors.append(rms(arx_errors(first, learned, (*second, scored), a, b, delay)))
    return errors[np.argmin(held_out)], min(errors)
