import math
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.errors import BadInput
from arena.games.bzflag import bzw, maps
from arena.games.bzflag import bzw_grammar as grammar

SAMPLE = Path(__file__).with_name("every_kind.bzw")
YARD = bzw.read(SAMPLE)
EXAMPLES = sorted(Path("/usr/share/doc/bzflag-server/examples").glob("*.bzw"))
BZFS = shutil.which("bzfs") or shutil.which("bzfs", path="/usr/games")
TRIANGLE = "vertex 0 0 0;vertex 9 0 0;vertex 0 0 9"
FACE = "face;vertices 0 1 2;endface"


def parse(lines):
    return bzw.parse(lines.replace(";", "\n"))


def shape(lines):
    (one,) = parse(lines).world.obstacles
    return pytest.approx((one.x, one.y, one.z, one.half_x, one.half_y, one.height, math.degrees(one.rotation)))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("box;end", (0, 0, 0, 30, 30, 9.42, 0)),
        ("pyramid;end", (0, 0, 0, 8.2, 8.2, 10.25, 0)),
        ("base;color 1;shift 9 9 9;end", (0, 0, 0, 60, 60, 1, 0)),
        ("teleporter;end", (0, 0, 0, 0.56, 5.6, 20.16, 0)),
        ("box;pos 9 9 9;pos 1 2 3;size -4 +5. -.6e1;rot 45;end", (1, 2, 3, 4, 5, 6, 45)),
        ("box;size 4 5 -6;color red;end", (0, 0, -6, 4, 5, 6, 0)),
        ("box;size 1 2 3;shift 10 0 0;spin 90 0 0 2;scale 2 2 2;end", (0, 20, 0, 2, 4, 6, 90)),
        ("meshbox;pos 1 2 3;size 4 5 6;rot 20;end", (1, 2, 3, 4, 5, 6, 20)),
        (
            "group b;rot 90;end;define b;group a;shift 10 0 0;end;enddef;define a;box;pos 1 0 0;end;enddef",
            (0, 11, 0, 30, 30, 9.42, 90),
        ),
        ("define a;box;pos 0 0 1;size 1 2 3;end;enddef;group a;scale 1 1 -2;end", (0, 0, -8, 1, 2, 6, 0)),
    ],
)
def test_objects_stand_where_the_engine_puts_them(lines, expected):
    assert shape(lines) == expected


@pytest.mark.parametrize(
    ("lines", "flipped"),
    [
        ("pyramid;end", False),
        ("pyramid;flipz;end", True),
        ("pyramid;size 5 5 -5;end", True),
        ("pyramid;flipz;shift 1 1 1;end", True),
        ("meshpyr;flipz;end", True),
        ("define a;pyramid;flipz;end;enddef;group a;spin 180 1 0 0;end", False),
    ],
)
def test_pyramids_flip(lines, flipped):
    assert [(one.kind, one.flipped) for one in parse(lines).world.obstacles] == [("pyramid", flipped)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("box;passable;end", [(True, True)]),
        ("box;drivethrough;end", [(True, False)]),
        ("box;top passable;end", [(False, False)]),
        ("define a;box;shootthrough;end;box;end;enddef;group a;drivethrough;end", [(True, True), (True, False)]),
        (f"mesh;{TRIANGLE};scale .1 .1 .1;{FACE};shootthrough;{FACE};end", [(False, False), (False, True)]),
    ],
)
def test_what_lets_tanks_and_shots_through(lines, expected):
    assert [(one.drive_through, one.shoot_through) for one in parse(lines).world.obstacles] == expected


@pytest.mark.parametrize(
    ("solid", "free"),
    [
        ((-100, -191, 5), (-93, -200, 5)),
        ((-200, 27, 5), (-200, 20, 5)),
        ((-220, 18, 5), (-200, -27, 5)),
        ((-100, 15, 1), (-83, 17, 1)),
        ((-100, 0, 18), (-100, 12, 18)),
        ((0, 18, 20), (0, 15, 1)),
        ((100, 0, 12), (108, -8, 12)),
        ((-190, 110, 5), (-190, 111, 5)),
        ((0, 127, 2), (3, 120, 2)),
    ],
    ids=["moved box", "ring", "half ring", "cone's foot", "cone's tip", "sphere", "tetra", "mesh", "group"],
)
def test_other_shapes_are_covered_closely(solid, free):
    assert not YARD.world.clear(solid, solid)
    assert YARD.world.clear(free, free)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.floats(-180, 180), st.tuples(*[st.floats(-0.99, 0.99)] * 2, st.floats(0.01, 0.99)))
def test_a_tilted_box_is_covered_whole(degrees, inside):
    world = parse(f"box;size 10 20 30;spin {degrees:f} 1 0 0;end").world
    tilted = complex(20 * inside[1], 30 * inside[2]) * 1j ** (degrees / 90)
    point = 10 * inside[0], tilted.real, tilted.imag
    assert not world.clear(point, point)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " # café\n\n").replace(" ", " \t").encode("latin-1"),
        lambda text: text.replace("end", "END").replace("color", "Color").replace("from", "FROM").strip().encode(),
    ],
)
def test_a_map_reads_the_same_however_it_was_saved(save, tmp_path):
    (tmp_path / "my mäp.bzw").write_bytes(save(SAMPLE.read_text()))
    assert bzw.read(tmp_path / "my mäp.bzw") == YARD


def test_rules_and_outside_files_are_left_out_and_noted():
    found = parse(
        "options;-j;-loadplugin x;end;weapon;type SW;end;zone;zoneflag GM;end;waterLevel;height 1;end;"
        "physics;name hot;death Ouch;end;world;noWalls;end;"
        "box;top phydrv hot;ricochet;texture HTTP://example.invalid/a.png;addtexture ../a;texture roof;end;"
        "mesh;drawInfo;lod;matref -1;tris 0 1 2;end;end;end;end"
    )
    assert found.text.split() == ["world", "end", "box", "texture", "roof", "end", "mesh", "end"]
    assert len(found.notes) == 9
    assert found.notes[1] == "left out: world weapons (first on line 5)"


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ("# nothing", "no objects"),
        ("box;end;include other.bzw", "line 3: 'include'"),
        ("box;include other.bzw;end", "line 2: a box has no property 'include'"),
        (";piramid;end", "line 2: 'piramid' is not a kind of object; did you mean 'pyramid'"),
        ("box;postion 1 2 3;end", "line 2: .*did you mean 'position'"),
        ("box;size 1 2;end", "line 2: 'size' needs 3"),
        ("box;size 1,5 2 3;end", "line 2: .*not '1,5'"),
        ("box;size nan 2 3;end", "line 2: .*not 'nan'"),
        ("box;size 1e99 2 3;end", "line 2: .*not '1e99'"),
        ("box;pyramid;end", "line 1: this 'box' has no 'end'"),
        ("options;-j;box;end", "line 1: this 'options' has no 'end'"),
        ("box;end;end", "line 3: this 'end' closes nothing"),
        ("world;end;world;end", "line 3: there is already"),
        ("world;size 5;end", "line 2: .*from 100 to 2000"),
        ("base;end", "line 1: a base needs"),
        ("link;from 0;end", "line 1: a link needs"),
        ("box;matref stone;end", "line 2: no material named 'stone'"),
        ("material;name a;end;material;name a;end", "line 5: .*must be new"),
        ("box;color blurple;end", "line 2: 'blurple'"),
        ("group a;end", "line 1: there is no 'define'"),
        ("define a;box;end", "line 1: .*no 'enddef'"),
        ("define a;enddef;define a;enddef", "line 3: 'define' needs"),
        ("define a;group a;end;enddef;group a;end", "line 2: a group cannot hold itself"),
        ("arc;divisions 2;end", "line 1: .*from 3 to 128 divisions"),
        ("cone;size 0 1 1;end", "line 1: .*cannot be 0"),
        (f"tetra;{TRIANGLE};end", "line 1: a tetra needs four"),
        (f"mesh;{TRIANGLE};face;vertices 0 1 3;endface;end", "line 5: .*below 3"),
        (f"mesh;{TRIANGLE};face;vertices 0 1 2;end", "line 5: .*no 'endface'"),
        ("box;scale 1e6 1 1;scale 1e6 1 1;end", "line 3: .*scales by more"),
        ("box;size 400 400 5;end", "ground is free"),
        ("b\0o\0x\0", "line 1: .*UTF-8"),
    ],
)
def test_mistakes_are_named_with_their_line(lines, complaint):
    with pytest.raises(BadInput, match=complaint):
        parse(lines)


def test_a_file_that_is_missing_or_too_long_is_refused_by_name(tmp_path):
    with pytest.raises(BadInput, match=r"cannot read the map .*big\.bzw"):
        bzw.read(tmp_path / "big.bzw")
    (tmp_path / "big.bzw").write_text("box\nend\n" + "#" * bzw.MOST_CHARACTERS)
    with pytest.raises(BadInput, match=r"big\.bzw: a map may be up to 2,000,000"):
        bzw.read(tmp_path / "big.bzw")


@pytest.mark.parametrize(
    ("first", "next_", "complaint"),
    [
        ("define a0;box;end;enddef", "define a{1};group a{0};end;group a{0};end;enddef", "obstacles"),
        ("define a0;enddef", "define a{1};group a{0};end;group a{0};end;enddef", "statements"),
        ("transform;name a0;shift 0 0 0;end", "transform;name a{1};xform a{0};xform a{0};end", "statements"),
    ],
)
def test_a_short_map_cannot_expand_without_bound(first, next_, complaint, monkeypatch):
    monkeypatch.setattr(bzw, "MOST_OBSTACLES", 100)
    monkeypatch.setattr(bzw, "MOST_STATEMENTS", 10_000)
    with pytest.raises(BadInput, match=f"more than .* {complaint}"):
        parse(";".join([first, *(next_.format(n, n + 1) for n in range(30)), "group a30;end"]))


@st.composite
def damaged_maps(draw):
    lines = [line.split() for line in YARD.text.splitlines()]
    words = sorted({"0", "-1", "1e6", "1e-9", "", *(word for line in lines for word in line)})
    for _ in range(draw(st.integers(1, 2))):
        line = draw(st.sampled_from(lines))
        line[draw(st.integers(0, len(line) - 1))] = draw(st.sampled_from(["0", "-1", "1e6"]) | st.sampled_from(words))
    return "\n".join(map(" ".join, lines))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(damaged_maps())
def test_a_damaged_map_is_refused_or_has_clean_text_that_reads_the_same(text):
    try:
        found = bzw.parse(text)
    except BadInput:
        return
    assert bzw.parse(found.text) == bzw.Map(found.world, found.text)


def every_property():
    """A map that says everything that the grammar allows."""
    values = {"number": "1", "index": "4", "index...": "4", "word": "roof", "colour": "red"}
    values |= {"material": "brick", "transform": "north", "dynamiccolor": "pulse", "texturematrix": "slide"}
    lines = [YARD.text]
    for kind, signatures in grammar.BLOCKS.items():
        if kind not in ("world", "tetra"):
            said = {key: [values[one] for one in signature] for key, signature in signatures.items()}
            said |= {key: [value] for key, value in {"name": f"my{kind}", "angle": "90"}.items() if key in said}
            opening = "group hut" if kind == "group" else kind
            lines += [opening, *(" ".join([key, *words]) for key, words in said.items()), "end"]
    return "\n".join(lines)


@pytest.mark.skipif(not BZFS, reason="needs bzfs")
@pytest.mark.parametrize(
    "source",
    [SAMPLE.read_text, every_property, lambda: maps.generate(1), *(path.read_text for path in EXAMPLES)],
)
def test_the_engine_loads_the_clean_text_without_a_word(source, tmp_path):
    (tmp_path / "map.bzw").write_text(bzw.parse(source()).text)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    # With -cacheout the server stops once it has read its world.
    command = [BZFS, *f"-i 127.0.0.1 -p {port} -q -a 0 0 -world map.bzw -cacheout map.bwc".split()]
    done = subprocess.run(command, cwd=tmp_path, env={"HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.stdout + done.stderr == ""
    assert (tmp_path / "map.bwc").stat().st_size
