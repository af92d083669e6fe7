"""Prints the values that sequential_test.cpp expects, computed with NumPy and SciPy.

It follows the rule as docs/method.md states it, and shares no code with the product.
"""
import numpy as np
from scipy import optimize, special, stats

STAKES = np.array([0.06, 0.12, 0.25, 0.5, 0.75, 0.98])
STEPS = np.arange(60)
DIFFERENCES = 0.02 + 0.03 * np.sin(STEPS * STEPS) + np.where(STEPS % 17 == 9, 0.8, 0)


def scales():
    scale, update = 0.0, 4
    for index in STEPS:
        if index == update:
            scale = 1.2 * stats.median_abs_deviation(DIFFERENCES[:index], scale="normal")
            update += 1 + index // 4
        yield scale


def scores(centre):
    return np.clip((DIFFERENCES - centre) / np.maximum(list(scales()), 1e-300), -1, 1)


def log_wealth(centre, direction):
    logs = np.log1p(direction * np.outer(STAKES, scores(centre))).sum(axis=1)
    return special.logsumexp(logs) - np.log(len(STAKES))


def bound(direction):
    return optimize.brentq(lambda at: log_wealth(at, direction) - np.log(2 / 0.002), -1, 1)


print("estimate", optimize.brentq(lambda at: scores(at).sum(), -1, 1))
print("interval", bound(1), bound(-1))
print("p", 2 * np.exp(-log_wealth(0, 1)))
print("deviation", stats.median_abs_deviation(DIFFERENCES, scale="normal"))
print("ranks of 60", stats.binom.ppf(0.025, 60, 0.5))
FEW = np.log([10, 11, 13, 10.5])
print("Student", np.exp(stats.t.interval(0.95, 3, FEW.mean(), stats.sem(FEW))))

print("ranks, exact", stats.mannwhitneyu([1, 4, 6, 7, 9, 12, 15],
                                         [5, 8, 10, 11, 13, 14, 16, 17, 18], method="exact").pvalue)
print("ranks, ties", 2 * stats.permutation_test(
    ([1, 1, 2, 2, 2, 3], [2, 3, 3, 4, 4, 4, 5]), lambda a, b: stats.mannwhitneyu(a, b).statistic,
    alternative="less", n_resamples=np.inf, vectorized=False).pvalue)
print("ranks, many", stats.mannwhitneyu(np.arange(60) % 17, np.arange(70) % 19 + 1).pvalue)
