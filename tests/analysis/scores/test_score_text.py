"""How scores are written."""

import pytest

from annsim.analysis.scores.table import score_text
from annsim.analysis.summary import rounded


@pytest.mark.parametrize(
    ("key", "score", "in_full", "in_short"),
    [
        ("rmse", 1.59981, "1.600", "1.60"),
        ("rmse", 9.9996, "10.00", "10.0"),
        ("rmse", 1234.0, "1234", "1230"),
        ("rmse", 12345.6, "12,346", "12,300"),
        ("rmse", 0.0, "0", "0"),
        ("r2", -1e-16, "0.0000", "0.00"),
        ("r2", 0.99996, "0.99996", "0.99996"),
    ],
)
def test_a_score_keeps_its_final_zeros_and_zero_has_no_sign(key, score, in_full, in_short):
    assert (score_text(key, score), rounded(key, score)) == (in_full, in_short)
