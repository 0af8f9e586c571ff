"""Against statsmodels and scipy, and by seeded simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.api import OLS, add_constant
from statsmodels.stats import multitest, power, proportion, weightstats

from synergy.analysis import distributions, estimates, wording
from synergy.analysis.estimates import Difference, Sample, cuped, estimate
from synergy.analysis.robustness import outlier_bounds


def sample(top, bottom=None, times=None, before=None):
    top = np.asarray(top, float)
    ones = np.ones_like(top)
    filled = (ones if part is None else np.asarray(part, float) for part in (bottom, times))
    return Sample(top, *filled, before)


def between(control, arm, method):
    return Difference(estimate(control, method), estimate(arm, method))


def shares(hits, n, other_hits, other_n):
    return between(sample([hits], [n]), sample([other_hits], [other_n]), "share")


@given(st.floats(0, 40), st.floats(1, 50_000))
def test_tails_and_quantiles(statistic, freedom):
    close = {"rel": 1e-6, "abs": 1e-200}
    assert distributions.two_sided(statistic, freedom) == pytest.approx(
        2 * stats.t.sf(statistic, freedom), **close
    )
    assert distributions.critical(0.05, freedom) == pytest.approx(stats.t.ppf(0.975, freedom))
    few = int(freedom) % 60 + 1
    assert distributions.chi_square_tail(statistic**2, few) == pytest.approx(
        stats.chi2.sf(statistic**2, few), **close
    )


@settings(max_examples=10)  # statsmodels collects garbage in each call.
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm(p_values):
    assert distributions.holm(p_values) == pytest.approx(
        multitest.multipletests(p_values, method="holm")[1]
    )


@given(st.integers(0, 400), st.integers(1, 5000), st.integers(0, 400), st.integers(1, 5000))
def test_shares(a, misses_a, b, misses_b):
    n, m = a + misses_a, b + misses_b
    found = shares(a, n, b, m)
    wanted = proportion.confint_proportions_2indep(b, m, a, n, method="newcomb")
    assert found.interval() == pytest.approx(wanted, abs=1e-9)
    if found.has_few:
        assert found.p == pytest.approx(stats.fisher_exact([[a, misses_a], [b, misses_b]])[1])
    else:
        assert found.p == pytest.approx(proportion.proportions_ztest([b, a], [m, n])[1])


@pytest.mark.parametrize("seed", range(5))
def test_means_with_and_without_counts(seed):
    draw = np.random.default_rng(seed)
    a, b = draw.lognormal(size=40), draw.lognormal(0.3, 1.5, 25)
    for times in ([np.ones(40), np.ones(25)], [draw.integers(1, 5, 40), draw.integers(1, 5, 25)]):
        found = between(sample(a, times=times[0]), sample(b, times=times[1]), "ratio")
        both = weightstats.CompareMeans(
            weightstats.DescrStatsW(b, times[1]), weightstats.DescrStatsW(a, times[0])
        )
        assert found.interval() == pytest.approx(both.tconfint_diff(usevar="unequal"))
        assert found.p == pytest.approx(both.ttest_ind(usevar="unequal")[1])


def test_a_ratio_has_the_error_of_a_regression_clustered_by_unit():
    draw = np.random.default_rng(1)
    visits = draw.integers(1, 9, 600)
    sales = draw.binomial(visits, draw.beta(1, 3, 600))
    rows = np.concatenate([np.arange(v) < s for s, v in zip(sales, visits, strict=True)]) * 1.0
    units = np.repeat(np.arange(600), visits)
    fitted = OLS(rows, np.ones(len(rows))).fit(cov_type="cluster", cov_kwds={"groups": units})
    found = estimate(sample(sales, visits), "ratio")
    assert (found.value, found.variance**0.5) == pytest.approx((fitted.params[0], fitted.bse[0]))


def test_cuped_is_the_analysis_of_covariance():
    draw = np.random.default_rng(2)
    before, arm = draw.normal(50, 10, 2000), np.arange(2000) % 2
    after = before * 0.8 + arm + draw.normal(0, 3, 2000)
    levels, slope = cuped([sample(after[arm == n], before=before[arm == n]) for n in (0, 1)])
    fitted, found = OLS(after, add_constant(np.c_[arm, before])).fit(), Difference(*levels)
    assert (found.value, slope) == pytest.approx(fitted.params[1:])
    assert found.error == pytest.approx(fitted.bse[1], rel=0.01)


def test_sample_sizes():
    wanted = proportion.samplesize_proportions_2indep_onetail(0.01, 0.2, 0.8)
    assert estimates.units_for_share(0.2, 0.01) == pytest.approx(wanted, abs=1)
    wanted = power.NormalIndPower().solve_power(0.5 / 12, power=0.8, alpha=0.05)
    assert estimates.units_for_mean(12, 0.5) == pytest.approx(wanted, rel=1e-3)


def _ratio(draw, gain):
    visits = draw.integers(1, 10, 300)
    return sample(draw.binomial(visits, np.minimum(draw.beta(2, 6, 300) * gain, 1)), visits)


def _with_history(draw, gain):
    before = draw.normal(size=300)
    return sample(5 * gain + before + draw.normal(size=300), before=before)


WORLDS = {  # The method, how an arm is drawn, and its true level.
    "share": ("share", lambda d, g: sample([d.binomial(900, 0.1 * g)], [900]), 0.1),
    "rare share": ("share", lambda d, g: sample([d.binomial(900, 0.008 * g)], [900]), 0.008),
    "skewed mean": ("ratio", lambda d, g: sample(d.lognormal(size=400) * g), np.exp(0.5)),
    "few units": ("ratio", lambda d, g: sample(d.normal(5 * g, 1, 6)), 5),
    "median": ("median", lambda d, g: sample(d.lognormal(size=300) * g), 1),
    "ratio": ("ratio", _ratio, 0.25),
    "cuped": ("cuped", _with_history, 5),
}


@pytest.mark.parametrize("world", WORLDS)
def test_intervals_cover_at_their_stated_rate(world):
    (method, arm, level), draw = WORLDS[world], np.random.default_rng(3)
    absolute, relative = [], []
    for _ in range(1000):
        arms = [arm(draw, 1), arm(draw, 1.1)]
        found = Difference(*cuped(arms)[0]) if method == "cuped" else between(*arms, method)
        low, high = found.interval()
        absolute.append(low <= 0.1 * level <= high)
        low, high = found.relative_interval() or (-1, np.inf)
        relative.append(low <= 0.1 <= high)
    assert 0.93 <= np.mean(absolute) <= 0.975 and 0.93 <= np.mean(relative) <= 0.98


def test_a_median_among_ties_gives_no_more_false_alarms_than_it_should():
    draw = np.random.default_rng(4)
    arms = ([sample(draw.geometric(0.129, 3000)) for _ in "ab"] for _ in range(400))
    assert np.mean([between(*pair, "median").p < 0.05 for pair in arms]) <= 0.05


def test_a_test_of_the_size_that_is_asked_for_finds_the_change_four_times_in_five():
    draw, n = np.random.default_rng(5), estimates.units_for_share(0.2, 0.03)
    found = [shares(draw.binomial(n, 0.2), n, draw.binomial(n, 0.23), n).p for _ in range(1000)]
    assert 0.76 <= np.mean(np.array(found) < 0.05) <= 0.84


def test_a_long_tail_is_no_outlier_and_a_lone_giant_is():
    tails = [np.random.default_rng(seed).lognormal(0, 1, 5000) for seed in range(50)]
    assert sum(outlier_bounds(values) is not None for values in tails) <= 2
    assert outlier_bounds(np.r_[tails[0], 5000, 6000]) == (tails[0].min(), tails[0].max())


@given(st.floats(1e-6, 1e9), st.floats(1.001, 2), st.sampled_from(["", "$", "%"]))
def test_two_levels_that_differ_are_worded_apart_and_near_the_truth(value, times, unit):
    other = value * times
    one, two = wording.level(value, unit, other), wording.level(other, unit, value)
    assert one != two or value < 1e-4
    assert float(one.strip("$%").replace(",", "")) == pytest.approx(value, rel=0.05)


def test_p_values_worked_out_at_once_leave_the_precision_as_it_was():
    import sys
    from concurrent.futures import ThreadPoolExecutor

    import mpmath

    from synergy.analysis.distributions import two_sided

    statistics, before, interval = (
        [n / 20 for n in range(80)],
        mpmath.mp.prec,
        sys.getswitchinterval(),
    )
    alone = [two_sided(statistic, 380) for statistic in statistics]
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(lambda statistic: two_sided(statistic, 380), statistics))
    finally:
        sys.setswitchinterval(interval)
    assert (together, mpmath.mp.prec) == (alone, before)
