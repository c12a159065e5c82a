"""Writes a small level in each map format: two rooms with a door between, a medikit, a key and an exit."""

import struct

from tests.pilot.shooter.rooms import hall

LINES = hall().lines
VERTICES = sorted({point for line in LINES for point in ((line.x1, line.y1), (line.x2, line.y2))})
SIDES = [(index, sector) for index, line in enumerate(LINES) for sector in (line.front, line.back) if sector >= 0]
CEILINGS = (128, 0, 128)
EAST_WALL = 7
PLAYER, DEATHMATCH, STIMPACK, MEDIKIT, BLUE_CARD, SHOTGUN, IMP, CYBERDEMON = 1, 11, 2011, 2012, 5, 2001, 3001, 16
THINGS = ((100, 100, PLAYER), (250, 60, BLUE_CARD), (300, 160, SHOTGUN), (560, 100, MEDIKIT))


def wad(lumps, magic=b"PWAD"):
    body, directory = b"", b""
    for name, content in lumps:
        directory += struct.pack("<II8s", 12 + len(body), len(content), name.encode())
        body += content
    return magic + struct.pack("<II", len(lumps), 12 + len(body)) + body + directory


def _ends(line):
    return VERTICES.index((line.x1, line.y1)), VERTICES.index((line.x2, line.y2))


def _sides(index, line):
    return SIDES.index((index, line.front)), SIDES.index((index, line.back)) if line.back >= 0 else 0xFFFF


def _textures(index):
    return ("BIGDOOR2", "-", "-") if LINES[index].use else ("-", "-", "STARTAN2")


def binary(name="MAP01", things=THINGS, hexen=False):
    lines = b""
    for index, line in enumerate(LINES):
        flags = 4 if line.use else 1
        if hexen:
            special, arguments = (13, (0, 16, 150, 130, 0)) if line.use else (243 * (index == EAST_WALL), (0,) * 5)
            lines += struct.pack("<3H6B2H", *_ends(line), flags | 0x600, special, *arguments, *_sides(index, line))
        else:
            special = 26 if line.use else 11 * (index == EAST_WALL)
            lines += struct.pack("<7H", *_ends(line), flags, special, 0, *_sides(index, line))
    thing = "<2x2h4x2H6x" if hexen else "<2h2x2H"
    return [
        (name, b""),
        ("THINGS", b"".join(struct.pack(thing, *one, 0x7E7 if hexen else 7) for one in things)),
        ("LINEDEFS", lines),
        ("SIDEDEFS", b"".join(struct.pack("<4x8s8s8sH", *map(str.encode, _textures(i)), s) for i, s in SIDES)),
        ("VERTEXES", b"".join(struct.pack("<2h", *vertex) for vertex in VERTICES)),
        *((empty, b"") for empty in ("SEGS", "SSECTORS", "NODES")),
        ("SECTORS", b"".join(struct.pack("<2h8s8sh4x", 0, top, b"FLAT5", b"FLAT1", 192) for top in CEILINGS)),
        *((empty, b"") for empty in ("REJECT", "BLOCKMAP", *["BEHAVIOR"] * hexen)),
    ]


def text(things=THINGS):
    blocks = ['namespace = "zdoom"; // a comment { with braces', "/* linedef { v1 = 99; } */"]
    blocks += [f'thing {{ x = {x}.0; y = {y}.0; type = {kind}; comment = "a; b }}"; }}' for x, y, kind in things]
    blocks += [f"vertex\n{{\nx = {x}.0;\ny = {y}.0;\n}}" for x, y in VERTICES]
    for index, line in enumerate(LINES):
        (v1, v2), (front, back) = _ends(line), _sides(index, line)
        door = (
            f"sideback={back};special=13;arg3=130;"
            if line.use
            else f"blocking=true;special={243 * (index == EAST_WALL)};"
        )
        blocks.append(f"linedef {{ v1={v1}; v2={v2}; sidefront={front}; playeruse=true; {door} }}")
    blocks += [f'sidedef {{ sector = {sector}; texturetop = "{_textures(index)[0]}"; }}' for index, sector in SIDES]
    blocks += [f"sector {{ heightceiling = {top}; }}" for top in CEILINGS]
    return "\n".join(blocks)


def udmf(content):
    return [("MAP01", b""), ("TEXTMAP", content), ("ENDMAP", b"")]
