import msgpack
import msgspec
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from arena.blackbox import file
from arena.blackbox.file import BlackBox
from arena.blackbox.records import End, Header
from arena.blackbox.summary import summarise
from arena.errors import BadInput
from tests.support import play_match


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    return play_match(tmp_path_factory.mktemp("box"), game="fake", seconds=9, red="caller,fire=on")


@pytest.fixture(scope="module")
def read(played):
    def read(content):
        path = played.path.with_name("changed")
        path.write_bytes(content)
        box = BlackBox(path)
        return list(box), box.problem

    return read


def test_a_whole_box_gives_the_matchs_figures_and_digest(played, read):
    records, problem = read(played.path.read_bytes())
    assert problem is None
    assert isinstance(records[0], Header) and records[0].plan == played.plan
    assert records[-1] == End(90, played.summary.digest)
    assert summarise(records) == played.summary


def test_it_is_plain_zstd_and_msgpack(played):
    with zstandard.ZstdDecompressor().stream_reader(played.path.open("rb"), read_across_frames=True) as stream:
        kinds = {record["record"] for record in msgpack.Unpacker(stream)}
    assert kinds == {"header", "state", "event", "decision", "trigger", "end"}


@given(st.floats(0, 1, exclude_max=True))
def test_a_box_cut_short_reads_up_to_its_last_whole_record(played, read, share):
    content = played.path.read_bytes()
    cut = content[: int(share * (len(content) - 4))]
    records, problem = read(cut)
    stream = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True)
    unpacker = msgpack.Unpacker()
    unpacker.feed(stream.decompress(cut))
    assert records == read(content)[0][: len(list(unpacker))]
    assert problem == "it is cut short"


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_a_damaged_box_never_gives_a_wrong_record(played, read, share, flip):
    content = bytearray(played.path.read_bytes())
    whole, _ = read(content)
    content[int(share * len(content))] ^= flip
    records, problem = read(content)
    assert records == whole[: len(records)]
    assert problem or records == whole


@given(st.binary(max_size=200))
def test_nonsense_is_reported_and_not_raised(read, content):
    for wrapped in (content, zstandard.compress(content)):
        records, problem = read(wrapped)
        assert records == [] and problem


def test_a_frame_that_expands_without_end_is_refused(read):
    records, problem = read(zstandard.compress(bytes(file.MOST_FRAME_BYTES + 1)))
    assert records == [] and "over" in problem


def test_a_later_format_is_refused_by_name(read):
    with pytest.raises(BadInput, match="format 2"):
        read(zstandard.compress(msgspec.msgpack.encode({"record": "header", "format": 2})))
