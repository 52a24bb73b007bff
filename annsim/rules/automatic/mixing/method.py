"""How the mix was made, as sentences for a paper's methods."""

from collections.abc import Mapping

from annsim.i18n import _, listing
from annsim.rules.automatic.mixing.candidates import MemberKind


def method_sentences(shares: Mapping[MemberKind, float], has_ramps: bool) -> list[str]:
    """The sentences for a mix, given each candidate's share of it."""
    named = [
        _("{member} ({share:.0%})").format(member=candidate.title, share=share)
        for candidate, share in shares.items()
        if abs(share) >= 0.005
    ]
    sentences = [
        _("The model is one network, whose net inputs are a weighted sum of unlike members."),
        _("The members and their shares are: {members}.").format(members=listing(named)),
        _(
            "The shares were chosen from held-out predictions by non-negative stacking (Breiman, "
            "1996), drawn towards 1/(mean squared error)². The mean takes what is left of 100%, "
            "which is negative where the members are too cautious."
        ),
        _(
            "Rectifier networks were trained by L-BFGS with a weight penalty. The other members' "
            "penalties and widths maximise the evidence (MacKay, 1992), but for the linear model's."
        ),
        _("A Gaussian's centre lies near the mean of three or more rows, and never on a row."),
        _(
            "Each fold was predicted by members that had not learned from it, with shares that "
            "were chosen on other folds."
        ),
    ]
    ramps = _("A ramp rises from 0 to 1 between two neighbouring quantiles of one input.")
    return [*sentences[:2], *[ramps] * has_ramps, *sentences[2:]]
