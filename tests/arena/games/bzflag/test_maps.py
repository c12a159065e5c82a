import statistics

from arena.games.bzflag import bzw, maps
from pilot.tank.ground import Ground


def test_a_seed_fixes_the_map():
    assert maps.generate(5) == maps.generate(5)
    assert len({maps.generate(seed) for seed in (-5, 0, 5, 6, 2**70)}) == 5


def test_maps_are_as_dense_as_the_games_own_and_leave_room_to_spawn():
    worlds = [bzw.parse(maps.generate(seed)).world for seed in range(40)]
    assert {(world.size, one.kind, one.z) for world in worlds for one in world.obstacles} == {
        (800, "box", 0),
        (800, "pyramid", 0),
    }
    # On average the game places 21 boxes 60 m square and 21 pyramids 16.4 m square.
    built = statistics.mean(sum(4 * one.half_x * one.half_y for one in world.obstacles) for world in worlds)
    assert 0.8 < built / (21 * 60**2 + 21 * 16.4**2) < 1.2
    assert min(Ground(world, 0).open_share for world in worlds) > 0.7
