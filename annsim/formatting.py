"""How numbers are written for people to read, wherever they are shown."""


def short_number(number: float | None) -> str:
    """A measured number, to about four digits."""
    if number is None:
        return "–"
    if number == 0 or 1e-3 <= abs(number) < 1e4:
        return f"{number:.4g}"
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e7 else f"{number:.2e}"


def signed_number(number: float) -> str:
    text = short_number(number + 0.0)  # adding 0 turns −0 into 0
    if "e" in text:  # keep the fourth digit, which a hand calculation is checked against
        mantissa, exponent = f"{number:.3e}".split("e")
        text = f"{float(mantissa):g}e{int(exponent)}"
    return text.replace("-", "−")
