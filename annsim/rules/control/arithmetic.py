"""One time step of a controller in numbers, which a student can check by hand. All are scaled."""

import numpy as np

from annsim.engine.learning.run import Run
from annsim.engine.passes.plan import first_units
from annsim.i18n import _
from annsim.notation import symbol
from annsim.rules.control.adaptive_step import IS_ONE_STEP, RATE, SOFTNESS, START_GAINS
from annsim.rules.control.identifier import FLATTEST
from annsim.rules.control.networks import CONTROLLER
from annsim.rules.control.plant import PlantTables
from annsim.rules.control.signals import (
    KD,
    KP,
    MOVE_COST,
    N_SIGNALS,
    OWN,
    REFERENCE,
    SLOPE,
    E,
    M,
    U,
    memory_size,
)
from annsim.rules.step_table import StepTable, TakenStep

Lines = dict[str, float]  # each number, by its formula


class LoopStep:
    """A time step that has been taken on a copy of a run, with the signals around it."""

    def __init__(self, taken: TakenStep) -> None:
        self.units, self.before, self.after = taken.units, taken.before, taken.after
        self.k = int(self.before.progress[0].cursor)
        plant, n_steps = PlantTables(*self.after.apparatus[0]), self.after.rows.size
        past, self.delay = int(plant.constants["past"][0]), int(plant.constants["delay"][0])
        memory, self._own_at = self.after.table[0], memory_size(plant, n_steps)
        signals = memory[1:][: N_SIGNALS * (past + n_steps)].reshape(N_SIGNALS, -1)
        self.has_diverged = memory[0] != self.k + 1
        # Every signal at this step, at the step before, and at the one before that.
        self.now, self.last, self.earlier = (signals[:, past + self.k - lag] for lag in range(3))

    def own(self, run: Run) -> np.ndarray:
        """The controller's own piece of a run's memory."""
        return run.table[0, self._own_at :]

    def table(self, lines: Lines) -> StepTable:
        """The table of the step's reading, followed by a controller's lines."""
        if self.has_diverged:
            return StepTable(_("The loop diverges at step {step:,}.").format(step=self.k))
        r = self.after.samples.inputs[self.k, REFERENCE]
        lines = {"r": r, _("m, the reading of y"): self.now[M], "e = r − m": self.now[E]} | lines
        names = list(lines)
        caption = _("Next: step {step:,}. The limits of u, and the range of r, are scaled to ±1.")
        return StepTable(
            caption.format(step=self.k),
            _("Quantity"),
            names.__getitem__,
            {_("value"): np.array(list(lines.values()), float)},
            lit=frozenset(i for i, name in enumerate(names) if name.startswith(("u(k) =", "Δw"))),
        )


def pid_lines(step: LoopStep) -> Lines:
    """x, K·x and the clip."""
    now, last = step.now, step.last
    x, gains = np.array([now[E] - last[E], now[E], now[OWN] - last[OWN]]), now[KP : KD + 1]
    lines = {"x₁ = e(k) − e(k−1)": x[0], "x₂ = e(k)": x[1], "x₃ = D(k) − D(k−1)": x[2]}
    lines |= dict(zip(("kp", "ki", "kd"), gains, strict=True))
    return lines | {
        "K·x = kp·x₁ + ki·x₂ + kd·x₃": gains @ x,
        "u(k−1)": last[U],
        "u(k−1) + K·x": last[U] + gains @ x,
        _("u(k) = clip(u(k−1) + K·x, −1, 1)"): now[U],
    }


def tuner_lines(step: LoopStep, has_slope: bool) -> Lines:
    """G and the change of the tuner's weight that changes most, which came before those gains."""
    before, after, now = step.before, step.after, step.now
    _plant, _parts, places, (h, g) = after.apparatus
    row = int(np.abs(after.weights - before.weights)[places].argmax())
    rings = step.own(before)[step.units.count :].reshape(places.size, -1)
    z = rings[row, (1 - step.k) % h.size :][: h.size] * (step.k > 0)  # z(k−1), z(k−2), …
    if after.settings[IS_ONE_STEP]:
        slope = now[SLOPE] if has_slope else np.sign(after.settings[START_GAINS:][:2].sum())
        gradient = now[E] * slope * z[step.delay - 1]
        lines = {"S = J" if has_slope else "S = sign(K)": slope, "z(k−d)": z[step.delay - 1]}
        lines["G = e·S·z(k−d)"] = gradient
    else:
        sizes = np.array([now[E], step.last[U] - step.earlier[U]])
        of_error, of_move = sizes / np.hypot(sizes, SOFTNESS)
        gradient = of_error * (h @ z) - MOVE_COST * of_move * (g @ z)
        lines = {"J": now[SLOPE]} if has_slope else {}
        lines |= {"φ(e)": of_error, "Σh·z": h @ z, "φ(Δu)": of_move, "Σg·z": g @ z}
        lines["G = φ(e)·Σh·z − 0.5·φ(Δu)·Σg·z"] = gradient
    rate, place = after.settings[RATE], places[row]
    lines |= {"lr/τ": rate, _("Δw = (lr/τ)·clip(G, −1, 1)"): rate * np.clip(gradient, -1, 1)}
    units = step.units
    entries = (entry for unit in range(units.count) for entry in units.entries_of(unit))
    entry = next(each for each in entries if each.place == place)
    name = f"w ({units.name(entry.source)} → {units.name(entry.target)})"
    return lines | {
        _("{weight}, before").format(weight=name): before.weights[place],
        _("{weight}, after").format(weight=name): after.weights[place],
    }


def drnn_lines(step: LoopStep) -> Lines:
    """The correction of the controller's weights, and the u that it then gives."""
    lr, _pole, _largest_move, middle, half = step.after.settings
    a = symbol("a")
    now, kept_gradient = step.now, step.before.vectors[1] * (step.k > 0)
    effect, steepness = half * now[SLOPE], kept_gradient @ kept_gradient
    factor = lr * (now[OWN] - now[M]) * effect / ((1 + effect**2) * (FLATTEST + steepness))
    return {
        _("q, the reference model"): now[OWN],
        "J": now[SLOPE],
        "Q = s₂·J": effect,
        f"‖∇{a}‖²": steepness,
        f"f = lr·(q − m)·Q / ((1 + Q²)·(10⁻⁶ + ‖∇{a}‖²))": factor,
        a: step.after.plan.a[first_units(step.units.network)[CONTROLLER.output]],
        "s₁": middle,
        "s₂": half,
        _("u(k) = clip(s₁ + s₂·{a}, −1, 1)").format(a=a): now[U],
    }


def predictive_lines(step: LoopStep) -> Lines:
    """The model's offset, the u that is chosen, and the predictions of its last correction."""
    lines = {"β(k−1)": step.last[OWN], "β(k)": step.now[OWN], "u(k−1)": step.last[U]}
    lines["u(k) = c"] = step.now[U]
    for j, (predicted, slope) in enumerate(step.after.scratch.reshape(2, -1).T, step.delay):
        lines |= {f"ŷ(k+{j})": predicted, f"∂ŷ(k+{j})/∂c": slope}
    return lines
