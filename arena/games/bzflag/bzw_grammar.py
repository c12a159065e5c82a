"""The words of a .bzw map, and what follows each.

A signature lists the arguments: `number`, `index`, `word`, `colour`, or the kind of a named block to refer to.
A last argument that ends in `...` may repeat.
"""

Signatures = dict[str, tuple[str, ...]]


def _each(keywords: str, signature: str = "") -> Signatures:
    return dict.fromkeys(keywords.split(), tuple(signature.split()))


def _numbers(keywords: str, count: int) -> Signatures:
    return _each(keywords, "number " * count)


def _on(parts: str, properties: Signatures) -> Signatures:
    """The properties, alone and after the name of a part, as in `top color red`."""
    return properties | {f"{part} {key}": value for part in parts.split() for key, value in properties.items()}


SYNONYMS = {"pos": "position", "rot": "rotation", "hemi": "hemisphere"}
NAMED_BLOCKS = ("material", "transform", "dynamiccolor", "texturematrix")

LEFT_OUT_BLOCKS = {
    "options": "server options",
    "weapon": "world weapons",
    "zone": "flag and spawn zones",
    "physics": "physics drivers",
    "waterlevel": "water",
}
LEFT_OUT_PROPERTIES = {
    "phydrv": "physics drivers",
    "ricochet": "ricochets",
    "oncap": "world weapons",
    "flagheight": "flag settings",
    "freectfspawns": "flag settings",
    "nowalls": "noWalls",
    "shader": "shaders",
    "addshader": "shaders",
}

MOVES = _numbers("shift scale shear", 3) | _numbers("spin", 4) | _each("xform", "transform")
LOOKS = (
    _each("ambient diffuse color specular emission", "colour")
    | _numbers("shininess alphathresh", 1)
    | _each("texture addtexture", "word")
    | _each("matref", "material")
    | _each("dyncol", "dynamiccolor")
    | _each("texmat", "texturematrix")
    | _each("resetmat noculling nosorting noradar noshadow nolighting occluder groupalpha")
    | _each("notextures notexalpha notexcolor spheremap noshaders")
)

_NAME = _each("name", "word")
PASSING = _each("drivethrough shootthrough passable")
_PLACED = _NAME | PASSING | MOVES | _numbers("position size", 3) | _numbers("rotation", 1)
_SURFACE = LOOKS | PASSING | _numbers("texsize texoffset", 2)
_ROUND = _PLACED | _each("divisions", "index") | _each("smoothbounce flatshading") | _numbers("texsize", 2)
_ARC = (
    _ROUND
    | _numbers("angle ratio", 1)
    | _numbers("texsize", 4)
    | _on("top bottom inside outside startside endside", LOOKS)
)
_CONE = _ROUND | _numbers("angle", 1) | _on("edge bottom startside endside", LOOKS)
_MESHING = LOOKS | _each("smoothbounce noclusters")
_WAVES = _numbers("limits", 2) | _numbers("sinusoid clampup clampdown", 3) | _each("sequence", "number number index...")

BLOCKS: dict[str, Signatures] = {
    "world": _NAME | _numbers("size", 1),
    "box": _PLACED | _on("x+ x- y+ y- z+ z- top bottom sides outside", _SURFACE),
    "pyramid": _PLACED | _each("flipz") | _on("x+ x- y+ y- bottom edge sides", _SURFACE),
    "base": _PLACED | _each("color", "index"),
    "teleporter": _PLACED | _numbers("border", 1),
    "link": _NAME | _each("from to", "word"),
    "group": _PLACED
    | _each("team", "index")
    | _each("tint", "colour")
    | _each("matref", "material")
    | _each("matswap", "material material"),
    "arc": _ARC,
    "meshbox": _ARC,
    "cone": _CONE,
    "meshpyr": _CONE | _each("flipz"),
    "sphere": _ROUND | _numbers("radius", 1) | _each("hemisphere") | _on("edge bottom", LOOKS),
    "tetra": _PLACED | LOOKS | _numbers("vertex", 3) | _numbers("normals", 9) | _numbers("texcoords", 6),
    "mesh": _PLACED
    | _MESHING
    | _numbers("vertex normal inside outside", 3)
    | _numbers("texcoord", 2)
    | _each("decorative"),
    "material": _NAME | LOOKS,
    "transform": _NAME | MOVES,
    "dynamiccolor": _NAME
    | {f"{channel} {key}": value for channel in ("red", "green", "blue", "alpha") for key, value in _WAVES.items()},
    "texturematrix": _NAME
    | _numbers("fixedshift fixedscale fixedcenter shift center", 2)
    | _numbers("fixedspin spin", 1)
    | _numbers("scale", 4),
}
FACE = _MESHING | PASSING | _each("vertices normals texcoords", "index index index...")
