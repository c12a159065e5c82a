from hypothesis import given
from hypothesis import strategies as st

from arena.games.bzflag.protocol import ENVELOPE, HEADER, messages

letters = st.lists(
    st.lists(st.tuples(st.binary(min_size=2, max_size=2), st.binary(max_size=12)), max_size=4), max_size=4
)


def posted(letter):
    body = b"".join(HEADER.pack(len(fields), code) + fields for code, fields in letter)
    return ENVELOPE.pack(0, 0, len(body)) + body


@given(letters)
def test_each_message_of_each_letter_is_found(letters):
    mail, sent = b"".join(map(posted, letters)), [message for letter in letters for message in letter]
    found = zip(messages(mail), sent, strict=True)
    assert [(code, mail[at : at + len(fields)]) for (code, at), (_, fields) in found] == sent


@given(letters, st.integers(0, 80), st.binary(max_size=6))
def test_a_spoilt_letter_yields_only_places_within_it(letters, cut, noise):
    mail = b"".join(map(posted, letters))[:cut] + noise
    places = [at for _, at in messages(mail)]
    assert places == sorted(set(places)) and all(at <= len(mail) for at in places)
