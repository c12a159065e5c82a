"""Short, seeded runs of benchmarks/ab_simulation.py, which also checks each case against `judge`."""

import numpy as np
import pytest

from benchmarks import ab_simulation as simulation

RUNS, SEED = 600, 1


def each(name, cases):
    return pytest.mark.parametrize(name, cases, ids=lambda case: case.name)


@pytest.fixture(autouse=True)
def check_fewer_runs(monkeypatch):
    monkeypatch.setattr(simulation, "CHECKED_RUNS", 3)


@each("case", simulation.ALIKE + simulation.LOPSIDED[:2])
def test_no_gap_seldom_gives_a_winner_and_intervals_cover(case):
    played = simulation.play(case, simulation.arena_test, RUNS, SEED)
    assert played.winners.mean() <= 0.05
    assert played.ever_missed.mean() <= 0.05


@each("case", simulation.MOSTLY_ZERO)
def test_mostly_zero_differences_seldom_hide_a_gap(case):
    played = simulation.play(case, simulation.arena_test, RUNS, SEED)
    assert (played.verdicts == "equal").mean() <= 0.05
    assert played.ever_missed.mean() <= 0.05


def test_the_simulation_catches_a_test_without_a_floor():
    assert (
        simulation.play(simulation.MOSTLY_ZERO[1], simulation.anytime_t, RUNS, SEED).verdicts == "equal"
    ).mean() > 0.2


@each("plan", simulation.PLANNED)
def test_twice_the_planned_gap_takes_half_the_matches(plan):
    cost, winners = plan.cost(simulation.arena_test, 2, 2000, SEED)
    assert cost <= 0.5
    assert winners > 0.95


def test_matches_in_flight_are_counted():
    assert simulation.matches_started(np.full(100, 10), 60, SEED).min() == 21
    assert set(simulation.matches_started(np.full(100, 60), 60, SEED)) == {120}
