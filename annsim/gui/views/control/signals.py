"""A trial's signals as the strips of a chart."""

from collections.abc import Sequence

import numpy as np

from annsim.analysis.families.control import FixedPids
from annsim.bench.bench import GAIN_NAMES, Bench
from annsim.formatting import signed_number
from annsim.gui.plots.plot import range_of
from annsim.gui.plots.strips import SignalStrip, StripCurve
from annsim.gui.system import theme
from annsim.gui.views.control.changes import changes_of
from annsim.i18n import _
from annsim.rules.control.trace import Trace

OWN_WIDTH = 1.6  # pixels
FADED = 0.28  # the opacity of the steps after the one that a run is rewound to
FURTHEST_SHOWN = 3  # the scaled |y| beyond which a curve leaves its strip
GAIN_FACTORS = (1.3, 1.6, 2, 4)  # the gains' axis ends at one of these, and at one's reciprocal


def gain_colours() -> tuple[str, str, str]:
    """The colours of kp, ki and kd."""
    colours = theme.current()
    return colours.positive, colours.validation, colours.test


def pid_colours() -> tuple[str, str]:
    """The colours of the tuned PID and of the PID in hindsight, which stay in the background."""
    colours = theme.current()
    return theme.mixed(colours.negative, colours.surface, 0.6), colours.faint


def marks_of(bench: Bench) -> list[tuple[int, str]]:
    return [(change.step, change.title) for change in changes_of(bench)]


def _solid_and_faded(
    values: np.ndarray, n_steps: int, colour: str, tag: str = ""
) -> list[StripCurve]:
    solid = StripCurve(values[:n_steps], colour, OWN_WIDTH, tag=tag)
    faded = StripCurve(values, theme.mixed(colour, theme.current().surface, FADED))
    return [faded, solid] if n_steps < values.size else [solid]


def trial_strips(
    bench: Bench,
    pids: FixedPids | None,
    trace: Trace | None,
    start_gains: np.ndarray | None,
    n_steps: int | None = None,
) -> list[SignalStrip]:
    """The strips of y and u, and of any gains and J. The steps after `n_steps` are faded."""
    colours, (low, high) = theme.current(), bench.limits
    beside = [
        StripCurve(pid.trace.y, ink) for pid, ink in zip(pids or (), pid_colours(), strict=False)
    ]
    outputs = [*beside[::-1], StripCurve(bench.references, colours.text, is_dashed=True)]
    inputs: list[StripCurve] = []
    more = []
    if trace is not None:
        n_steps = len(trace) if n_steps is None else n_steps
        outputs += _solid_and_faded(trace.y, n_steps, colours.accent)
        inputs += _solid_and_faded(trace.u, n_steps, colours.accent)
        if trace.gains is not None and start_gains is not None:
            more.append(_gains_strip(trace.gains, start_gains, n_steps))
        if trace.slope is not None:
            curves = _solid_and_faded(trace.slope, n_steps, colours.muted)
            more.append(SignalStrip("J", range_of(trace.slope, np.zeros(1)), curves, 0.8))
    ticks = [(limit, signed_number(limit)) for limit in (low, high)]
    return [
        SignalStrip("y", _output_range(bench, outputs), outputs, 2.8),
        SignalStrip("u", (low, high), inputs, 1, ticks, _("limit")),
        *more,
    ]


def _output_range(bench: Bench, curves: Sequence[StripCurve]) -> tuple[float, float]:
    scale = bench.output_scale
    ends = [
        end for each in curves if each.values.size for end in (each.values.min(), each.values.max())
    ]
    return range_of(
        np.clip(ends, scale.raw(-float(FURTHEST_SHOWN)), scale.raw(float(FURTHEST_SHOWN)))
    )


def _gains_strip(gains: np.ndarray, start: np.ndarray, n_steps: int) -> SignalStrip:
    """Each gain as a multiple of its start, on a logarithmic axis. A gain of 0 stays at ×1."""
    ratios = np.divide(gains, start, out=np.ones_like(gains), where=(start != 0) & (gains != 0))
    logs = np.log(np.abs(ratios))
    lowest, highest = (
        next((each for each in GAIN_FACTORS if np.log(each) >= reach - 1e-9), GAIN_FACTORS[-1])
        for reach in (-logs.min(initial=0), logs.max(initial=0))
    )
    curves = [
        curve
        for name, values, colour in zip(GAIN_NAMES, logs.T, gain_colours(), strict=True)
        for curve in _solid_and_faded(values, n_steps, colour, name)
    ]
    ticks = [(float(np.log(each)), f"×{each:.2g}") for each in (1, 1 / lowest, highest)]
    return SignalStrip(_("gains"), (ticks[1][0], ticks[2][0]), curves, 1.15, ticks)
