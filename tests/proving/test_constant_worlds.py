"""Hypotheses about symbols with no code are met by constants, but only if they can be met."""

import pytest
from hypothesis import strategies as st

from nashcheck.proving import All, Dataset, Sampling, Sum, Symbol, between, finite, variables
from nashcheck.proving.attacking.hypotheses import unmet

Arm, K = finite("arm", "K")
[a], [i] = variables("a", Arm), variables("i", finite("sample", "N")[0])
[eps] = variables("eps")
mean, share, delta = Symbol("μ", (Arm,)), Symbol("π", (Arm,)), Symbol("δ")()

data = Dataset(i)
pulled, paid = data.field("pulled", sort=Arm), data.field("paid")
compliant = Sampling(data, "tuples", [pulled], {paid: mean(pulled)}).hypothesis
is_bounded = All([data.D, i], between(0, paid, 1))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("given", "can_be_met"),
    [
        ([compliant, is_bounded, (delta > 0) & (delta < 1), Sum(a, share(a)) == 1], True),
        ([K >= 2, Sum(a, share(a)) == 1, eps > delta, delta > 3], True),
        ([All(a, share(a) < 0), Sum(a, share(a)) == 1], False),
        ([compliant, is_bounded, All(a, mean(a) >= 2)], False),
    ],
    ids=["a bandit", "two arms", "no distribution", "a mean outside the range"],
)
def test_constants_meet_only_hypotheses_that_agree(given, can_be_met, seed):
    assert (unmet(given, st.none(), seed) is None) == can_be_met
