"""The two tests that are made with the start gains: the loop response and the test record."""

import math

import numpy as np

from annsim.bench.bench import Bench, Gains, check_gains
from annsim.bench.preparation import LoopResponse, LoopTests, PidTuning, PlantRecord
from annsim.errors import InputError
from annsim.i18n import _
from annsim.rules.control.pid_law import PidTrials
from annsim.rules.control.signals import DIVERGED_BEYOND, IN_RECORD, NUDGE, M, U, Y, plain_trial

SMALL_NUDGE = 1e-4
LOW_GAIN = 0.01  # below it the plant is so sensitive that the nudge shrinks with the gains
LONGEST_RESPONSE = 500  # steps
NEGLIGIBLE = 0.01  # of the response's peak; the tail below this is cut off
RECORD_STEPS = 2000
FEWEST_USABLE_STEPS = 20  # of a record that diverged, beyond the delay
# Multiples of these, modulo 1, spread evenly and never repeat.
GOLDEN, SILVER = 0.618034, 0.414214


def loop_tests(bench: Bench, tuning: PidTuning, seed: int) -> LoopTests:
    """Choose the start gains, and make both tests with them."""
    gains = start_gains(bench, tuning)
    response = loop_response(bench, gains)
    record = response and plant_record(bench, gains, response, seed)
    return LoopTests(gains=gains, response=response, record=record)


def start_gains(bench: Bench, tuning: PidTuning) -> Gains:
    """The scaled gains that a PID starts from: those that were typed, and else the tuned ones."""
    if tuning.tuned is None and not bench.has_typed_gains:
        raise InputError(
            _(
                "No PID that was tried can hold this plant: every loop diverged, with y past "
                "{times} times the reference's range or not a number. Check the plant, the load "
                "and the limits of u, or type the start gains."
            ).format(times=DIVERGED_BEYOND // 2)
        )
    choices = zip(bench.start_gains, bench.gain_units, tuning.tuned or (0, 0, 0), strict=True)
    kp, ki, kd = (tuned if typed is None else float(typed / unit) for typed, unit, tuned in choices)
    if kp == 0 and bench.start_gains[2] is None:
        kd = 0
    if min(kp, ki, kd) < 0 < max(kp, ki, kd):
        raise InputError(
            _("The typed and the tuned gains differ in sign; change the sign, or type all three.")
        )
    check_gains((kp, ki, kd))
    return kp, ki, kd


def loop_response(
    bench: Bench, gains: Gains, negligible: float = NEGLIGIBLE
) -> LoopResponse | None:
    """The mean response to a nudge at the lowest and the highest r. None if there is none."""
    middle, length = bench.steps // 2, min(bench.steps // 4, LONGEST_RESPONSE)
    nudge = SMALL_NUDGE * min(1, np.abs(gains).max() / LOW_GAIN)
    responses = []
    for level in (bench.references.min(), bench.references.max()):
        trial = plain_trial(np.full(middle + length + 1, bench.output_scale.scaled(level)))
        plain = PidTrials(bench, trial).signals(gains)
        trial[middle, NUDGE] = nudge
        nudged = PidTrials(bench, trial).signals(gains)
        if plain.shape[1] == nudged.shape[1] == len(trial):
            change = (nudged - plain) / nudge
            in_y = change[Y, middle + 1 :] / bench.output_scale.half_width
            responses.append((in_y, np.diff(change[U, middle - 1 : -1])))
    h, g = np.mean(responses, axis=0) if responses else np.zeros((2, 1))
    if not h.any():
        return None
    kept = np.flatnonzero(np.abs(h) >= negligible * np.abs(h).max())[-1] + 1
    return LoopResponse(h=h[:kept], g=g[:kept])


def plant_record(
    bench: Bench, gains: Gains, response: LoopResponse, seed: int
) -> PlantRecord | None:
    """The loop's answer to a varied reference and a dither of u. None if it shows too little."""
    k, tau = np.arange(RECORD_STEPS), response.time_scale
    reference = 1.1 * _spread(GOLDEN * (k // max(5, math.ceil(2 * tau)) + 1))
    size = min(0.3, 0.2 / float(np.abs(response.h).max()))
    dither = size * _spread(SILVER * (k // math.ceil(tau / 4) + 1) ** 2)
    trial = plain_trial(reference, bench.noise, seed, IN_RECORD)
    trial[:, NUDGE] = np.diff(dither, prepend=0)
    u, m = PidTrials(bench, trial).signals(gains)[[U, M]]
    if u.size < bench.delay + FEWEST_USABLE_STEPS or not (np.ptp(u) and np.ptp(m)):
        return None
    scales = np.abs(np.diff(m)).max(), (u.max() + u.min()) / 2, np.ptp(u) / 2
    return PlantRecord(u=u, m=m, scales=scales)


def _spread(numbers: np.ndarray) -> np.ndarray:
    """The fractional parts of some numbers, stretched to ±1."""
    return 2 * (numbers % 1) - 1
