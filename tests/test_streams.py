import numpy as np

from formbook.streams import Stream, fill_uniform


def test_the_uniforms_are_splitmix64():
    first, second = np.empty((2, 3), np.float32)
    fill_uniform(np.uint64(0), 1, first, second)
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]  # from a seed of 0
    assert (first * 2**24).tolist() == [bits >> 40 for bits in published]
    assert (second * 2**24).tolist() == [bits & 0xFFFFFF for bits in published]


def test_the_normal_numbers_match_the_exact_transform():
    stream = Stream("normal")
    radius, angle = stream.uniform(2, 200_000).astype(float)
    exact = np.sqrt(-2 * np.log1p(-radius)) * np.cos(2 * np.pi * angle)
    np.testing.assert_allclose(stream.normal(400, 500).ravel(), exact, atol=1e-8)
