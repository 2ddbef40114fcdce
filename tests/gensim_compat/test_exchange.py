"""Files in word2vec's formats pass between the two libraries."""

import itertools

import pytest
from numpy.testing import assert_array_equal
from vector_samples import table

from fastw2v import load_vectors


def test_we_read_and_write_the_bytes_that_gensim_wrote(saved, tmp_path):
    binary, text = saved / "vectors/table.bin", saved / "vectors/first-ten.txt"
    whole, first_ten = load_vectors(binary), load_vectors(text)
    assert whole.index_to_key == [f"w{row}" for row in range(300)]
    assert_array_equal(first_ten[whole.index_to_key[:10]], whole.vectors[:10])
    for wv, theirs in (whole, binary), (first_ten, text):
        wv.save_word2vec_format(tmp_path / "ours", binary=theirs is binary)
        assert (tmp_path / "ours").read_bytes() == theirs.read_bytes()


def test_gensim_itself_reads_what_we_write(tmp_path):
    load = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format
    wv = table(50, 10)
    wv.vectors = (wv.vectors * 8).round() / 8  # The C dialect prints six decimals.
    for case in itertools.product(["plain", "packed.gz"], ["gensim", "c"], [False, True]):
        name, dialect, binary = case
        wv.save_word2vec_format(tmp_path / name, binary=binary, dialect=dialect)
        theirs = load(str(tmp_path / name), binary=binary)
        assert_array_equal(theirs[wv.index_to_key], wv.vectors, str(case))
