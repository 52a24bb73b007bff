"""A bench and the results on it as sentences and tables, for the terminal and the report."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from annsim.analysis.families.control import ControlResult
from annsim.analysis.scores.control import TrialScores
from annsim.bench.bench import GAIN_NAMES, Bench
from annsim.formatting import percent, short_number
from annsim.i18n import _, listing, ngettext

MOST_LISTED = 12  # levels or changes in one sentence
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class WordedTable(NamedTuple):
    """Headings and rows of finished text."""

    headings: list[str]
    rows: list[list[str]]


def plant_sentence(bench: Bench) -> str:
    """What the plant is."""
    if bench.kind == "equation":
        return _("The plant is {equation}.").format(equation=bench.equation)
    if bench.kind == "model":
        return _("The plant is a model that was identified from a log, and runs free.")
    above, below = polynomial_text(bench.numerator or ()), polynomial_text(bench.denominator or ())
    sentence = _("The plant is G(s) = {ratio}.")
    if bench.dead_time:
        sentence = _("The plant is G(s) = {ratio}, with a dead time of {time:g} s.")
    return sentence.format(ratio=f"{above}/{below}", time=bench.dead_time)


def polynomial_text(coefficients: Sequence[float]) -> str:
    """A polynomial in s, in brackets unless it is a number."""
    terms = []
    for power, number in zip(range(len(coefficients) - 1, -1, -1), coefficients, strict=True):
        s = {0: "", 1: "s"}.get(power, "s" + str(power).translate(SUPERSCRIPTS))
        factor = "" if s and abs(number) == 1 else f"{abs(number):.10g}"
        terms += ["−" if number < 0 else "+", f"{factor} {s}".strip()] if number else []
    text = ("−" if terms[0] == "−" else "") + " ".join(terms[1:])
    return f"({text})" if "s" in text else text


def trial_sentences(bench: Bench) -> list[str]:
    """What the plant is put through."""
    low, high = bench.limits
    length = _("The trial has {steps:,} steps of {time:g} s, with u from {low:g} to {high:g}.")
    found = [length.format(steps=bench.steps, time=bench.sample_time, low=low, high=high)]
    if bench.start_output or bench.start_input:
        start = _("It starts from y = {y:g} and u = {u:g}.")
        found.append(start.format(y=bench.start_output, u=bench.start_input))
    if isinstance(bench.reference, str):
        found.append(_("The reference is {formula}.").format(formula=bench.reference))
    else:
        levels = listing([f"{level:g}" for level in bench.reference], MOST_LISTED)
        sentence = _("The reference takes these levels, for equal times: {levels}.")
        if len(bench.reference) == 1:
            sentence = _("The reference is {formula}.")
        found.append(sentence.format(levels=levels, formula=levels))
    for sentence, changes in (
        (_("The load becomes {changes}."), bench.load),
        (_("The plant's gain is multiplied by {changes}."), bench.gain),
    ):
        each = _("{value:g} at {time:g} s")
        texts = [each.format(value=value, time=k * bench.sample_time) for k, value in changes]
        found += [sentence.format(changes=listing(texts, MOST_LISTED))] if texts else []
    if bench.noise:
        noise = _("The sensor's noise has a standard deviation of {noise:g}.")
        found.append(noise.format(noise=bench.noise))
    return found


def named_numbers(numbers: Mapping[str, object]) -> str:
    """Gains or settings, as in "kp = 1.2, ki = 0.3"."""
    texts = (short_number(each) if isinstance(each, float) else each for each in numbers.values())
    return listing(f"{name} = {text}" for name, text in zip(numbers, texts, strict=True))


def results_table(results: Sequence[ControlResult]) -> WordedTable:
    """A row of scores for each controller that has taken a step."""
    return WordedTable(score_headings(), [score_texts(each) for each in results if each.scores])


def score_headings() -> list[str]:
    headings = [_("controller"), _("status"), _("cost"), _("÷ hindsight")]
    return [*headings, "IAE", "ISE", "ITAE", _("effort"), _("at a limit")]


def score_texts(result: ControlResult) -> list[str]:
    """A controller's row under `score_headings`. It has no status until its trial is complete."""
    scores, unknown = result.scores or TrialScores("stable"), short_number(None)
    ratio = unknown if result.cost_ratio is None else f"{result.cost_ratio:.2f}"
    sums = map(short_number, (scores.iae, scores.ise, scores.itae, scores.effort))
    at_limit = unknown if scores.saturated is None else percent(scores.saturated)
    status = scores.status_title if result.trace.is_complete else unknown
    return [_title(result), status, short_number(scores.cost), ratio, *sums, at_limit]


def gains_table(results: Sequence[ControlResult]) -> WordedTable:
    """The gains with which each PID ended, in the plant's units."""
    rows = [
        [_title(result), *map(short_number, gains.values())]
        for result in results
        if (gains := result.gains)
    ]
    return WordedTable([_("controller"), *GAIN_NAMES], rows)


def jumps_table(result: ControlResult) -> WordedTable:
    """How one controller followed each jump of the reference."""
    bench = result.trace.bench
    # Four digits of the reference's range, below which an error is as good as 0.
    decimals = max(3 - math.floor(math.log10(2 * bench.output_scale.half_width)), 0)
    headings = [_("time, s"), _("to level"), _("overshoot"), _("rise, s"), _("settling, s")]
    rows = [
        [
            f"{bench.times[jump.at]:g}",
            f"{bench.references[jump.at]:g}",
            percent(jump.overshoot / 100),
            *(
                _("not reached") if time is None else f"{time:g}"
                for time in (jump.rise, jump.settling)
            ),
            f"{jump.final_error:z,.{decimals}f}",
        ]
        for jump in (result.scores and result.scores.steps) or ()
    ]
    return WordedTable([*headings, _("final error")], rows)


def _title(result: ControlResult) -> str:
    if result.epochs < 2:
        return result.title
    title = ngettext(
        "{name}, after {count:,} trial", "{name}, after {count:,} trials", result.epochs
    )
    return title.format(name=result.title, count=result.epochs)
