"""How numbers are written for people to read, wherever they are shown."""

import re

MOST_EXTRA_DECIMALS = 5  # beyond these, a difference is only rounding error


def without_options(sentence: str) -> str:
    """A message without its bracketed hints for the command line, such as “(--decimal)”."""
    return re.sub(r" ?[(（]--[^()（）]+[)）]", "", sentence)


def short_number(number: float | None) -> str:
    """A measured number, to about four digits."""
    if number is None:
        return "–"
    if number == 0 or 1e-3 <= abs(number) < 1e4:
        return f"{number:.4g}"
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e7 else f"{number:.2e}"


def to_digits(number: float, digits: int) -> str:
    """A number rounded to at most four digits. Final zeros are kept, so that a column is even."""
    rounded = float(f"{number:.{digits}g}")
    if 1e-3 <= abs(rounded) < 10**digits:
        return f"{rounded:#.{digits}g}".removesuffix(".")
    return short_number(rounded)


def signed_number(number: float) -> str:
    """A number for checking by hand: four digits at any size, with a true minus sign."""
    text = short_number(number + 0.0)  # adding 0 turns −0 into 0
    if "e" in text:  # keep the fourth digit, which a hand calculation is checked against
        mantissa, exponent = f"{number:.3e}".split("e")
        text = f"{float(mantissa):g}e{int(exponent)}"
    return text.replace("-", "−")


def operand(number: float) -> str:
    """A `signed_number` that is to follow an operator, and so is bracketed if it is negative."""
    return f"({signed_number(number)})" if number < 0 else signed_number(number)


def in_seconds(time: float) -> str:
    """A time of a trial with its unit, in enough digits to tell its steps apart."""
    return f"{time:,.7g} s"


def near_one(number: float) -> str:
    """A score such as R², to four decimals or to as many as show that it is not 1."""
    return f"{number:z.{decimals_below(1, number, 4)}f}"


def percent(share: float) -> str:
    """A share as a percentage, to one decimal or as many as show that it is not 100%."""
    return f"{share:.{decimals_below(100, 100 * share, 1)}%}"


def decimals_below(best: float, number: float, fewest: int) -> int:
    """The fewest decimals that do not round `number` up to `best`, if a few more are enough."""
    enough = (n for n in range(fewest, fewest + MOST_EXTRA_DECIMALS + 1) if round(number, n) < best)
    return next(enough, fewest)
