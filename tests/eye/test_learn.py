import numpy as np
import pytest
from msgspec.structs import replace

from eye import Claim, EyeError, Rect, Verdict, grade_witness, learn_eye
from eye.boost import fit_threshold
from eye.fit import HUD_MIN_SAMPLES, HudFinder, fit_windows
from eye.samples import Labelled, write_sample
from tests.eye.scenes import CAMERA, FLARE_REACH, HUD, draw, inside, place, random_scene, write_scenes


class Credulous:
    def __init__(self):
        self.frames = []

    def judge(self, frames):
        self.frames += frames
        return [[Verdict(claim.id, "seen") for claim in frame.claims] for frame in frames]


def test_the_eye_finds_the_toy_games_geometry_glow_and_hud(eye):
    claim = Claim(1, "teal robot", 17.0, -22.0, 6.0)
    assert eye.model.windows.box(CAMERA, claim) == pytest.approx(place(claim), abs=0.1)
    assert eye.model.optics.glow_reach == {"flare": pytest.approx(FLARE_REACH, abs=0.03)}
    assert np.array_equal(eye.model.optics.hud.mask(), inside(HUD))


def test_the_grade_holds_on_new_scenes(eye, tmp_path):
    write_scenes(tmp_path, range(5000, 5100))
    tally = grade_witness(eye, tmp_path).tally
    assert eye.model.passed
    assert tally.recall >= 0.98
    assert tally.hidden > 150
    assert tally.hidden_confirmed <= 1


def test_a_group_lies_in_one_fold_and_every_division_adds_up(learnt):
    placed = {(one.stored.sample.group, one.fold) for one in learnt.judged}
    assert (len(placed), len({fold for _, fold in placed})) == (8, 4)
    grade = learnt.eye.model.grade
    for division in (grade.by_fold, grade.by_distance, grade.by_kind):
        assert sum(division.values(), type(grade.tally)()) == learnt.eye.model.tally
    assert grade.abstentions["in_wall"]["visible"] == grade.tally.visible_abstained > 0


def test_labels_that_the_pixels_do_not_explain_fail_the_gate(tmp_path):
    """A grade that leaked from the folds that were learnt would look far better than chance."""
    dice = np.random.default_rng(0)
    for seed in range(130):
        sample, pixels = random_scene(seed)
        objects = [replace(one, visible=float(dice.integers(2)), silhouette=None) for one in sample.objects]
        write_sample(tmp_path, f"frame{seed}", replace(sample, objects=objects, group=""), pixels)
    model = learn_eye(tmp_path).eye.model
    assert model.tally.recall < model.tally.false_rate + 0.1
    assert list(model.grade.by_group) == ["block 1", "block 2", "block 3"]


def test_the_same_samples_give_the_same_eye_and_bad_ones_are_refused_or_named(copy_samples):
    folder = copy_samples(range(40))
    first = learn_eye(folder).eye.model
    assert "of the 1,000 needed" in first.summary
    (folder / "stray.png").write_bytes(b"")
    with pytest.raises(EyeError, match=r"stray\.png: no JSON file"):
        learn_eye(folder)
    again = learn_eye(folder, skip_bad=True)
    assert (again.eye.model, len(again.skipped)) == (first, 1)


def test_too_little_to_learn_from(copy_samples, tmp_path):
    with pytest.raises(EyeError, match="no samples in"):
        learn_eye(tmp_path)
    with pytest.raises(EyeError, match="too little to learn from"):
        learn_eye(copy_samples([0]))


def test_any_witness_is_graded_on_whole_screens_that_owe_nothing_to_the_teacher(tmp_path):
    sample, pixels = random_scene(1)
    band = replace(sample, rect=Rect(0, 20, 160, 80))
    scrambled = [replace(one, box=(0, 0, 1, 1), visible=0.0, glow=1.0, silhouette=None) for one in sample.objects]
    write_sample(tmp_path, "a", band, pixels[20:80])
    write_sample(tmp_path, "b", replace(band, objects=scrambled), pixels[20:80])
    witness = Credulous()
    tally = grade_witness(witness, tmp_path).tally
    assert (tally.recall, tally.false_rate) == (1, 1)
    assert witness.frames[0] == witness.frames[1]
    shown = np.frombuffer(witness.frames[0].patches[0].rgb, np.uint8).reshape(pixels.shape)
    assert np.array_equal(shown[20:80], pixels[20:80])
    assert not shown[:20].any()


def test_claims_off_screen_do_not_pad_the_hidden_count(eye, tmp_path):
    sample, pixels = random_scene(1)
    beside = Labelled(Claim(1, "teal robot", 20.0, 60.0), (270, 40, 290, 60), 0.0)
    behind = Labelled(Claim(2, "teal robot", 20.0, 180.0), (70, 40, 90, 60), 0.0)
    write_sample(tmp_path, "a", replace(sample, objects=[beside, behind]), pixels)
    assert grade_witness(eye, tmp_path).tally.hidden == 0
    assert grade_witness(Credulous(), tmp_path).tally.hidden_confirmed == 2


def test_a_kind_met_once_gets_a_box_that_holds_at_other_distances():
    windows = fit_windows([draw([Claim(1, "teal robot", 40.0, 0.0)])[0]])
    near = Claim(1, "teal robot", 10.0, 5.0)
    assert windows.box(CAMERA, near) == pytest.approx(place(near), abs=0.1)


def test_a_witness_that_drops_a_claim_is_refused(copy_samples):
    class Silent:
        def judge(self, frames):
            return [[] for _ in frames]

    with pytest.raises(EyeError, match="asked about claims"):
        grade_witness(Silent(), copy_samples([0]))


def test_pixels_that_few_samples_held_are_no_hud():
    finder, black = HudFinder(CAMERA), np.zeros((10, 10, 3), np.uint8)
    finder.add(black, Rect(0, 0, 10, 10))
    for _ in range(HUD_MIN_SAMPLES):
        finder.add(black, Rect(20, 20, 30, 30))
    assert np.array_equal(finder.hud().mask(), inside((20, 20, 30, 30)))


@pytest.mark.parametrize(
    ("hidden", "visible", "log_odds"),
    [
        ([-9] * 1000, [1] * 1000, 0),
        ([-2] * 999 + [3], [5] * 995 + [2] * 5, 4),
        ([-2] * 999 + [3], [5] * 980 + [2] * 20, 0),
        ([-2] * 997 + [3] * 3, [5] * 900 + [2] * 100, 0),
        ([-2] * 994 + [3] * 6, [5] * 900 + [2] * 100, 4),
    ],
    ids=[
        "never under a half",
        "cheap to refuse",
        "refusing would risk the gate",
        "only so can it pass",
        "over the gate's limit",
    ],
)
def test_the_threshold_weighs_misses_against_false_confirmations(hidden, visible, log_odds):
    chosen = fit_threshold(np.array(hidden + visible, float), np.arange(2000) >= 1000)
    assert chosen == pytest.approx(1 / (1 + np.exp(-log_odds)))
