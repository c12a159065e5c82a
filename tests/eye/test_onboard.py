import pytest

from eye import EyeError, read_card
from eye.onboard import Onboarding
from tests.eye.conftest import SCENES


def test_it_learns_again_as_samples_arrive_and_stops_at_the_gate(copy_samples):
    folder, lines = copy_samples(range(60)), []
    (folder / "frame3.json").write_text("[]")

    def say(line):
        lines.append(line)
        if line.startswith("Waiting"):
            assert not read_card(folder / "eye.json").passed
            copy_samples(range(60, SCENES))

    onboarding = Onboarding(folder, every=50, wait=200, say=say)
    assert (onboarding.run(), onboarding.rounds) == ("passed", 2)
    assert read_card(folder / "eye.json").passed
    assert sum("frame3.json: not a sample" in line for line in lines) == 1


def test_it_gives_up_when_no_more_come_and_says_why(copy_samples):
    onboarding = Onboarding(copy_samples([0]), wait=0)
    assert onboarding.run() == "not_passed"
    assert "too little to learn from" in onboarding.summary


def test_it_will_not_write_over_a_file_that_is_no_eye(copy_samples):
    folder = copy_samples([0])
    with pytest.raises(EyeError, match="is not an eye"):
        Onboarding(folder, folder / "frame0.json")
