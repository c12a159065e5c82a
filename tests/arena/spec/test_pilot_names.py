import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import BadInput
from arena.spec.pilot_names import parse_pilot, with_options

VALUES = (
    st.booleans() | st.integers(-(2**62), 2**62) | st.floats(-1e18, 1e18) | st.text(st.characters(min_codepoint=32))
)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *[("ON", True), ("no", False), ("-3", -3), (".5", 0.5), ("1e-3", 0.001), ("0.50", 0.5)],
        *[(text, text) for text in ("007", "2024_01", "nan", "1e999", "http://host:1/v1?a=b", "é", "")],
        *[("'3.10'", "3.10"), ('"off"', "off")],
    ],
)
def test_values_are_read_as_they_were_meant(typed, value):
    name, options = parse_pilot(f" my bot.py:Bot , max-range = {typed} ,")
    assert (name, options, type(options["max_range"])) == ("my bot.py:Bot", {"max_range": value}, type(value))


@pytest.mark.parametrize(
    ("text", "cause"), [("rules,lead=0,5", "a point in decimals"), ("rules,a=1,a=2", "twice"), ('rules,"a=1', "cannot")]
)
def test_bad_options_are_named(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_pilot(text)


@given(st.dictionaries(st.sampled_from(["a", "B", "reach"]), VALUES))
def test_written_options_read_back_alike(options):
    name, read = parse_pilot(with_options('"a, b.py:Bot",reach=1,gate=off', options))
    assert name == "a, b.py:Bot"
    assert repr(sorted(read.items())) == repr(sorted({"reach": 1, "gate": False, **options}.items()))


@given(st.text())
def test_any_text_is_read_or_refused(text):
    try:
        name, options = parse_pilot(text)
    except BadInput:
        return
    assert name == name.strip()
    assert all(key.isidentifier() for key in options)
