"""Asks Optuna which options to try next. The study is built anew each time, so nothing of it needs storing."""

import math
import warnings
from collections.abc import Iterable, Mapping

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from arena.spec.pilot_names import Value
from arena.tuning.ranges import Choice, Range

Options = dict[str, Value]
DIGITS = 3
"""Proposals are rounded to this many digits of their range, so that a tuned pilot's name can be read and typed."""
TRIES = 5
"""For each proposal that is wanted. A small space runs out of new ones."""


def propose(
    ranges: Mapping[str, Range], scored: Iterable[tuple[Options, float]], taken: list[Options], count: int, seed: int
) -> list[Options]:
    """Up to `count` sets of options, all different and none of them `taken`. A higher score is better."""
    space = {name: _distribution(values) for name, values in ranges.items()}
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=count, multivariate=True, constant_liar=True)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for options, score in scored:
        study.add_trial(optuna.trial.create_trial(params=options, distributions=space, value=score))
    proposals: list[Options] = []
    for _ in range(TRIES * count):
        options = {name: _rounded(value, ranges[name]) for name, value in study.ask(space).params.items()}
        if options not in proposals and options not in taken:
            proposals.append(options)
        if len(proposals) == count:
            break
    return proposals


def _distribution(values: Range) -> BaseDistribution:
    if isinstance(values, Choice):
        return CategoricalDistribution(values.values)
    if values.whole:
        return IntDistribution(int(values.low), int(values.high), log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)


def _rounded(value: Value, values: Range) -> Value:
    if isinstance(values, Choice) or not isinstance(value, float):
        return value
    scale = min(value if values.log else math.inf, values.high - values.low)
    return min(max(round(float(value), DIGITS - math.ceil(math.log10(scale))), values.low), values.high)
