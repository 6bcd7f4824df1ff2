import numpy as np

from formbook.data import cache


def test_a_damaged_entry_is_a_miss_and_never_other_numbers(home):
    arrays = {"first": np.arange(9000.0), "second": np.ones((2, 3), np.int16)}
    cache.save("entry", arrays)
    np.testing.assert_equal(cache.load("entry"), arrays)
    path = home / "cache/entry.npz"
    sound = path.read_bytes()
    for damaged in (b"", sound[:999], bytes(len(sound)), sound.replace(b"(9000,)", b"(1000,)")):
        path.write_bytes(damaged)
        assert cache.load("entry") is None
    for at in (*range(700), *range(len(sound) - 500, len(sound))):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :])
        np.testing.assert_equal(cache.load("entry") or arrays, arrays)
