import os

from arena.logs import KEPT_BYTES, MOST_BYTES, MOST_IN_A_FOLDER, cap_logs


def test_a_log_keeps_its_end_and_a_users_file_is_left_whole(tmp_path):
    (tmp_path / "inputs").mkdir()
    paths = [tmp_path / "engine.log", tmp_path / "page", tmp_path / "inputs" / "weights.out"]
    for path in paths:
        path.write_bytes(os.urandom(MOST_BYTES + 10**5) + b"last words")
    cap_logs(tmp_path)
    assert [path.stat().st_size > MOST_BYTES for path in paths] == [False, True, True]
    assert (paths[0].stat().st_size, paths[0].read_bytes()[-10:]) == (KEPT_BYTES, b"last words")


def test_only_the_newest_logs_stay(tmp_path):
    for age in range(MOST_IN_A_FOLDER + 5):
        (tmp_path / f"{age}.err").touch()
        os.utime(tmp_path / f"{age}.err", (10**9 - age,) * 2)
    cap_logs(tmp_path)
    assert sorted(int(path.stem) for path in tmp_path.iterdir()) == list(range(MOST_IN_A_FOLDER))
