import bz2
import gzip
import io
import mmap
import pickle
import re
import sys
from collections import Counter
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from text_oracles import assert_encodes, quick

from fastw2v import Corpus, LineSentence, PathLineSentences, Text8Corpus
from fastw2v.corpus import decoding, spool
from fastw2v.corpus._lexicon import Lexicon
from fastw2v.corpus.sources import own_source

SPACES = "".join(filter(str.isspace, map(chr, range(sys.maxunicode + 1))))
texts = st.lists(
    st.sampled_from(
        [*"ab \n\r\x01é¡ж語…、😀", "\r\n", " ", "eightlet", "seventeen-letters", *SPACES[::3]]
    ),
    max_size=60,
).map("".join)
CLEAN = [["año", "dos"], [], ["tres"]]


def lines_of(text):
    return [line.split() for line in io.StringIO(text, newline=None)]


@pytest.fixture
def write(tmp_path):
    def write(data, name="text.txt"):
        path = tmp_path / name
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return write


@quick
@given(st.lists(st.lists(st.text(max_size=12) | st.integers(0, 3) | st.just(("a", 1)))))
def test_sentences_come_back(sentences):
    corpus = Corpus(iter(sentences))
    assert_encodes(corpus, sentences)
    assert list(corpus) == corpus[:] == sentences


def test_equal_bytes_of_different_widths_are_different_words():
    sentence = ["ab", "\u6261", "a\0", "a", "\0a", "\U00010061", "a\0\1\0", "x" * 2_000_000]
    assert_encodes(Corpus([sentence] * 2), [sentence] * 2)


def test_words_that_differ_in_one_letter_anywhere_are_different_words():
    words = [f"{'a' * i}{letter}{'a' * j}" for i in range(20) for j in range(20) for letter in "bж"]
    assert_encodes(Corpus([words] * 2), [words] * 2)
    assert_encodes(Corpus.from_file(io.StringIO(" ".join(words * 2))), [words * 2])


def test_numpy_scalars_become_python_ones():
    corpus = Corpus([np.arange(2), np.array(["a"]), [np.int64(1), np.int32(7), np.str_("b"), "a"]])
    assert corpus.words == [0, 1, "a", 7, "b"]
    assert [type(word) for word in corpus.words] == [int, int, str, int, str]


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ("a text", r"text\.split\(\)"),
        ([["a"], "a text"], r"sentence 1 .*\.split\(\)"),
        ([b"bytes"], "sentence 0"),
        ([None], "sentence 0"),
        ([[["nested"]]], "flat list"),
    ],
)
def test_wrong_types_show_the_fix(sentences, message):
    with pytest.raises(TypeError, match=message):
        Corpus(sentences)


def test_a_corpus_is_shared_indexed_pickled_and_read_only():
    corpus = Corpus(CLEAN)
    assert Corpus(corpus).tokens is corpus.tokens
    assert corpus[-1] == ["tres"]
    assert_encodes(pickle.loads(pickle.dumps(corpus)), CLEAN)
    with pytest.raises(IndexError):
        corpus[3]
    with pytest.raises(ValueError, match="read-only"):
        corpus.tokens[0] = 9


def test_a_lexicon_stops_right_after_the_sentence_that_fills_a_take():
    lexicon, sentences = Lexicon(), iter([["a"], [], ["b", "a", "c"], ["c"]])
    taken = [[np.array(part).tolist() for part in lexicon.take(sentences, 3)] for _ in range(3)]
    assert taken == [[[0, 1, 0, 2], [0, 1, 1, 4], False], [[2], [0, 1], True], [[], [0], True]]
    assert (lexicon.words, lexicon.counts.tolist()) == (["a", "b", "c"], [2, 1, 2])


@quick
@given(texts, st.integers(1, 40), st.sampled_from([1, 3]))
def test_files_are_split_as_by_str_split(text, block_size, workers):
    with mock.patch.object(decoding, "BLOCK_SIZE", block_size):
        assert_encodes(Corpus.from_file(io.BytesIO(text.encode()), workers=workers), lines_of(text))


def test_every_character_is_a_space_or_not_as_in_python():
    text = "x".join(chr(code) for code in range(1, 0x3100))
    assert_encodes(Corpus.from_file(io.StringIO(text)), lines_of(text))


@quick
@given(texts, st.integers(1, 40), st.none() | st.integers(1, 4), st.none() | st.integers(0, 4))
def test_readers_iterate_and_encode_alike(text, block_size, longest, limit):
    def cut(sentences, size):
        return [s[at : at + size] for s in sentences for at in range(0, len(s), size)]

    file = io.BytesIO(text.encode())
    for reader, expected in [
        (LineSentence(file, longest, limit), cut(lines_of(text)[:limit], longest or 99)),
        (Text8Corpus(file, longest or 99), cut([text.split()], longest or 99)),
    ]:
        with mock.patch.object(decoding, "BLOCK_SIZE", block_size):
            assert list(reader) == expected
            assert_encodes(Corpus(reader), expected)


@pytest.mark.parametrize(
    ("data", "name", "encoding"),
    [
        ("\ufeffaño dos\r\n\r\ntres\r\n", "a.txt", "utf-8"),
        ("año\tdos\r \rtres", "a.txt", "utf-8"),
        ("año\xa0dos\n\ntres".encode("cp1252"), "a.txt", "cp1252"),
        ("año dos\r\n\r\ntres".encode("utf-16"), "a.txt", "utf-16"),
        (gzip.compress("año dos\n\ntres".encode()), "a.txt.gz", "utf-8"),
        (bz2.compress("año dos\n\ntres".encode()), "a.txt.bz2", "utf-8"),
    ],
    ids=["bom-crlf", "cr", "cp1252", "utf-16", "gz", "bz2"],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(write, data, name, encoding):
    assert_encodes(Corpus.from_file(write(data, name), encoding=encoding), CLEAN)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("read", [Corpus.from_file, lambda path: list(LineSentence(path))])
def test_a_wrong_encoding_names_the_file_and_the_option(write, encoding, read):
    path = write(("año" if encoding == "cp1252" else "year").encode(encoding))
    with pytest.raises(ValueError, match=re.escape(str(path)) + ".*encoding="):
        read(path)


def test_bad_bytes_can_be_replaced_or_kept(write):
    path = write(b"a\xffb c")
    assert Corpus.from_file(path, errors="replace")[0] == ["a\ufffdb", "c"]
    assert Corpus.from_file(path, errors="surrogateescape")[0] == ["a\udcffb", "c"]


def test_a_truncated_archive_is_named(write):
    with pytest.raises(OSError, match=r"cut\.gz"):
        Corpus.from_file(write(gzip.compress(b"a b c" * 99)[:-9], "cut.gz"))


def test_the_limit_on_a_token_is_exact(write):
    longest = "x" * decoding.MAX_TOKEN_LENGTH
    assert Corpus.from_file(write(f"a {longest} b")).words == ["a", longest, "b"]
    with pytest.raises(ValueError, match="more than 1,000,000 characters"):
        Corpus.from_file(write(f"a {longest}x b"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Don’t,” she said—'twice' in 1984.", "don't she said twice in 1984"),
        ("¿QUÉ? que\u0301 co\xadoperate", "qué qué cooperate"),
        ("ΟΔΟΣ, Привет!", "οδος привет"),
        ("हिन्दी भाषा। ภาษาไทย ง่าย", "हिन्दी भाषा ภาษาไทย ง่าย"),
        ("می\u200cخواهم، 한국어", "می\u200cخواهم 한국어"),
        ("我爱NLP。", "我 爱 nlp"),
    ],
)
def test_tokenize_finds_words_in_any_script(write, text, words):
    path = write(f"{text}\n...\n")
    assert list(Corpus.from_file(path, tokenize=True)) == [words.split(), []]
    assert list(LineSentence(path, tokenize=True)) == [words.split()]


def test_tokenize_takes_a_giant_line_without_spaces(write):
    corpus = Corpus.from_file(write("我爱你。" * 300_000), tokenize=True)
    assert (len(corpus), corpus.counts.tolist()) == (1, [300_000] * 3)


@pytest.mark.parametrize("kind", ["plain", "gz", "utf-16"])
@pytest.mark.parametrize("count", [2, 7, 300])
def test_shares_are_disjoint_and_cover_the_file(write, kind, count):
    text = "".join(f"é{n} {'w ' * (n % 3)}" + ["\n", "\r\n", "\r\r"][n % 3] for n in range(40))
    encoding = "utf-16" if kind == "utf-16" else "utf-8"
    data = text.encode(encoding)
    path = write(gzip.compress(data), "a.gz") if kind == "gz" else write(data)
    with mock.patch.object(decoding, "BLOCK_SIZE", 64):
        shares = [Corpus.from_file(path, encoding=encoding, share=(i, count)) for i in range(count)]
    assert sorted(line for share in shares for line in share) == sorted(lines_of(text))
    assert max(map(len, shares)) < 0.7 * len(lines_of(text))


def test_a_giant_line_is_shared_at_whitespace(write):
    path = write("alpha beta " * 400_000)
    shares = [Corpus.from_file(path, share=(index, 2)) for index in range(2)]
    counts = [Counter(dict(zip(s.words, s.counts.tolist(), strict=True))) for s in shares]
    assert counts[0] + counts[1] == {"alpha": 400_000, "beta": 400_000}
    assert min(len(share.tokens) for share in shares) > 399_000


def test_a_large_corpus_is_mapped_from_a_nameless_file(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "SPILL_BYTES", 64)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    corpus = Corpus(CLEAN * 20)
    assert_encodes(corpus, CLEAN * 20)
    assert isinstance(corpus.tokens.base.obj, mmap.mmap)
    assert sys.platform == "win32" or not list(tmp_path.iterdir())


def test_a_folder_is_read_in_order_of_name(write, tmp_path):
    write("c", "2.txt"), write(gzip.compress(b"a b"), "1.gz"), write(b"\0", ".DS_Store")
    (tmp_path / "folder").mkdir()
    assert list(PathLineSentences(tmp_path)) == [["a", "b"], ["c"]]
    assert_encodes(Corpus(PathLineSentences(tmp_path)), [["a", "b"], ["c"]])


def test_a_fingerprint_follows_the_file_and_the_options(write):
    path = write("a b")
    before = LineSentence(path)._fingerprint()
    assert before == LineSentence(str(path))._fingerprint() is not None
    assert before != LineSentence(path, tokenize=True)._fingerprint()
    assert before != LineSentence(write("a b c"))._fingerprint()
    assert LineSentence(io.BytesIO(b"a"))._fingerprint() is None


def test_a_subclass_that_iterates_in_its_own_way_is_honoured(write):
    class Shouted(LineSentence):
        def __iter__(self):
            return ([token.upper() for token in tokens] for tokens in super().__iter__())

    reader = Shouted(write("a b"))
    assert own_source(reader) is None
    assert list(Corpus(reader)) == [["A", "B"]]


@quick
@given(texts, st.integers(1, 5))
def test_writing_gives_a_line_a_sentence(text, piece_size):
    file = io.BytesIO()
    with mock.patch("fastw2v.corpus.pieces.PIECE_SIZE", piece_size):
        Corpus(lines_of(text)).write(file)
    assert file.getvalue().decode() == "".join(" ".join(line) + "\n" for line in lines_of(text))


def test_a_token_with_a_space_is_not_written():
    with pytest.raises(ValueError, match="'new york'"):
        Corpus([["in", "new york"]]).write(io.BytesIO())
