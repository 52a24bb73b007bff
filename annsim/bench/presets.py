"""The benches that come with annsim."""

from dataclasses import dataclass
from typing import Any

from annsim.bench.bench import Bench
from annsim.errors import InputError
from annsim.i18n import N_, _, listing

STAIRS = (1, 0.2, -0.6, -1, 0, 0.7) * 2
TWO_LAGS: dict[str, Any] = {
    "numerator": (1,),
    "denominator": (40, 14, 1),
    "dead_time": 2,
    "steps": 1200,
    "reference": STAIRS,
    "limits": (-5, 5),
    "noise": 0.002,
}


@dataclass(frozen=True)
class BenchPreset:
    """A ready-made bench. Its title and summary are marked with N_."""

    title: str
    summary: str
    fields: dict[str, Any]

    @property
    def bench(self) -> Bench:
        return Bench(**self.fields)


def _preset(title: str, summary: str, **fields: Any) -> BenchPreset:
    return BenchPreset(title, summary, fields)


PRESETS = {
    "servo": _preset(
        N_("Servo"),
        N_("An integrator and a resonance, sampled every millisecond, with a load."),
        numerator=(523500,),
        denominator=(1, 87.35, 10470, 0),
        sample_time=0.001,
        steps=4800,
        reference=STAIRS,
        limits=(-10, 10),
        load=((1000, 0.2), (3800, 0)),
    ),
    "oven": _preset(
        N_("Oven"),
        N_("A lag of 60 s behind a dead time of 82 s."),
        numerator=(2.5,),
        denominator=(60, 1),
        dead_time=82,
        sample_time=5,
        steps=1800,
        start_output=20,
        reference=(120, 180, 80, 150) * 3,
        limits=(0, 100),
        noise=0.3,
        load=((375, -8), (1425, 0)),
    ),
    "bp_textbook": _preset(
        N_("Textbook plant for BP"),
        N_("A nonlinear plant whose coefficient drifts at first."),
        equation="y(k) = 1.2*(1 - 0.8*exp(-0.1*k))*y(k-1)/(1 + y(k-1)^2) + u(k-1)",
        steps=600,
        reference=STAIRS,
        limits=(-2, 2),
    ),
    "rbf_textbook": _preset(
        N_("Textbook plant for RBF"),
        N_("A fast plant whose gain falls as its output grows."),
        equation="y(k) = (-0.1*y(k-1) + u(k-1))/(1 + y(k-1)^2)",
        steps=600,
        reference=(0.6, 0.1, -0.4, -0.6, 0, 0.4) * 2,
        limits=(-2, 2),
    ),
    "cubic": _preset(
        N_("Cubic input"),
        N_("The input acts through its cube, so it does almost nothing near 0."),
        equation="y(k+1) = y(k)/(1 + y(k)^2) + u(k)^3",
        steps=600,
        reference=STAIRS,
        limits=(-1.2, 1.2),
    ),
    "cone_tank": _preset(
        N_("Conical tank"),
        N_("A tank that answers more slowly as it fills."),
        equation="y(k+1) = max(y(k) + (u(k-2) - 0.5*sqrt(y(k)))/(1 + 6*y(k)^2), 0)",
        steps=1800,
        start_output=1,
        start_input=0.5,
        reference=(2, 1.6, 0.6, 0.3, 0.5, 1.8) * 2,
        limits=(0, 1.5),
        noise=0.002,
    ),
    "gain_rises": _preset(
        N_("The gain rises"),
        N_("Two lags and a dead time. The plant's gain triples during the trial."),
        **TWO_LAGS,
        gain=((400, 3),),
    ),
    "gain_falls": _preset(
        N_("The gain falls"),
        N_("Two lags and a dead time. The plant's gain falls to 0.3 during the trial."),
        **TWO_LAGS,
        gain=((400, 0.3),),
    ),
}


def preset_bench(name: str) -> Bench:
    """The bench of the preset with this name. An unknown name is an `InputError`."""
    if name.lower() not in PRESETS:
        message = _("There is no preset {name}; choose from {names}.")
        raise InputError(message.format(name=name, names=listing(PRESETS)))
    return PRESETS[name.lower()].bench
