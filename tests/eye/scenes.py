"""A toy game for the eye's tests: coloured robots among grey and rusty walls, with flares and a HUD."""

import math

import numpy as np

from eye import Camera, Claim, Glow, Rect
from eye.samples import Labelled, Sample, encode_silhouette, write_sample

CAMERA = Camera(160, 100, 70.0)
PAINT = {"orange robot": (230, 120, 20), "teal robot": (20, 190, 200)}
HUD = Rect(0, 92, 40, 100)
FLARE_REACH = 0.8
HALF_WIDTH, HALF_HEIGHT = 1.0, 1.2
Y, X = np.mgrid[: CAMERA.height, : CAMERA.width] + 0.5


def place(claim):
    bearing, elevation = math.radians(claim.bearing), math.radians(claim.elevation)
    scale = CAMERA.focal / (claim.distance * math.cos(elevation) * math.cos(bearing))
    x = CAMERA.width / 2 + CAMERA.focal * math.tan(bearing)
    y = CAMERA.height / 2 - CAMERA.focal * math.tan(elevation) / math.cos(bearing)
    return x - HALF_WIDTH * scale, y - HALF_HEIGHT * scale, x + HALF_WIDTH * scale, y + HALF_HEIGHT * scale


def inside(box):
    return (box[0] <= X) & (box[2] > X) & (box[1] <= Y) & (box[3] > Y)


def draw(claims, walls=(), glows=(), seed=0, group=""):
    """A sample and its pixels. A wall is a distance and a box."""
    dice = np.random.default_rng(seed)
    pixels = np.where((Y < 50)[..., None], (110, 130, 170), (70, 90, 60)) + dice.integers(-20, 20)
    owner = np.full(X.shape, -1)
    things = [(distance, box, (150, 110, 90) if dice.random() < 0.5 else (120,) * 3, -2) for distance, box in walls]
    things += [(claim.distance, place(claim), PAINT[claim.kind], claim.id) for claim in claims]
    for _, box, colour, mark in sorted(things, key=lambda thing: -thing[0]):
        pixels[inside(box)], owner[inside(box)] = colour, mark
    discs = [np.hypot(X - glow.x, Y - glow.y) <= FLARE_REACH * glow.radius + 1.5 for glow in glows]
    for disc in discs:
        pixels[disc] = (250, 150, 40)
    pixels = (pixels + dice.integers(-6, 7, pixels.shape)).clip(0, 255).astype(np.uint8)
    pixels[inside(HUD)] = PAINT["orange robot"]
    objects = []
    for claim in claims:
        box, own = inside(place(claim)), owner == claim.id
        glowing = float((box & np.any(discs, axis=0)).sum() / box.sum()) if discs else 0.0
        silhouette = encode_silhouette(own, CAMERA.screen)
        objects.append(Labelled(claim, place(claim), float(own.sum() / box.sum()), glowing, silhouette))
    return Sample(CAMERA, CAMERA.screen, group, "toy-1", objects, list(glows)), pixels


def random_scene(seed):
    dice = np.random.default_rng(seed)
    claims, walls, glows = [], [], []
    for number, bearing in enumerate(dice.permutation([-25, -15, -5, 5, 15, 25])[:5] + dice.uniform(-4, 4, 5)):
        kind = list(PAINT)[dice.integers(2)]
        flags = ("in_wall",) if dice.random() < 0.02 else ()
        claims.append(Claim(number, kind, dice.uniform(14, 50), float(bearing), dice.uniform(-8, 8), flags))
        left, top, right, bottom = place(claims[-1])
        if dice.random() < 0.45:
            slip = dice.uniform(-1, 1) * (right - left) if dice.random() < 0.2 else 0
            walls.append((claims[-1].distance - 1, (left - 3 + slip, top - 9, right + 3 + slip, bottom + 9)))
        elif dice.random() < 0.1:
            glows.append(Glow("flare", 5.0, left + dice.uniform(0, 8), (top + bottom) / 2, dice.uniform(2, 12)))
    return draw(claims, walls, glows, seed, f"map {seed % 8}")


def write_scenes(folder, seeds):
    for seed in seeds:
        write_sample(folder, f"frame{seed}", *random_scene(seed))
