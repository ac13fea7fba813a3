import gguf
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.models.local.quantize import as_q4_k

Q4_K, Q4_0 = gguf.GGMLQuantizationType.Q4_K, gguf.GGMLQuantizationType.Q4_0


@given(st.integers(0, 999), st.sampled_from([0.005, 0.02, 1.0]))
def test_gguf_reads_the_weights_back_with_less_rounding_than_from_q4_0(seed, size):
    rows = (np.random.default_rng(seed).standard_t(8, (8, 512)) * size).astype(np.float32)
    ours = gguf.dequantize(as_q4_k(rows), Q4_K)
    theirs = gguf.dequantize(gguf.quantize(rows, Q4_0), Q4_0)
    assert np.linalg.norm(ours - rows) < np.linalg.norm(theirs - rows)


def test_rows_of_one_value_keep_it():
    rows = np.repeat(np.float32([[0], [0.5], [-0.5]]), 256, axis=1)
    assert np.allclose(gguf.dequantize(as_q4_k(rows), Q4_K), rows, atol=0.001)
