"""Word pairs and analogies, as they are published and as spreadsheets save them."""

import unicodedata
from pathlib import Path

import numpy as np
import pytest

from fastw2v import KeyedVectors
from fastw2v.cli import main
from fastw2v.vectors.ratings import read_pairs

WV = KeyedVectors.from_arrays(
    ["café", "thé", "vin", "eau"], np.float32([[1, 0], [1, 1], [0, 1], [1, 3]])
)
PAIRS = [("vin", "eau"), ("café", "thé"), ("thé", "eau"), ("vin rouge", "thé")]
RATINGS = [5.5, 8, 4.25, 3]
SIMLEX = "word1 word2 POS SimLex999 conc(w1) conc(w2) concQ Assoc(USF) SimAssoc333 SD(SimLex)"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(text, encoding="utf-8"):
    Path("file").write_text(text, encoding)
    return "file"


def table(row, above="", below=""):
    """Lay out the pairs by a template, in which | stands for a tab."""
    rows = (
        row.format(a=a, b=b, r=rating, comma=str(rating).replace(".", ","), n=n) + "\n"
        for n, ((a, b), rating) in enumerate(zip(PAIRS, RATINGS, strict=True))
    )
    return write((above + "".join(rows) + below).replace("|", "\t"))


@pytest.mark.parametrize(
    "layout",
    [
        ["{a}|{b}|{r}"],
        ["{a}|{b}|{r}||", "Similarity in 2024||||\n\nWord 1|Word 2|Human (mean)||\n"],
        ["{a}|{b}|N|{r}|4.1|{n}|2|0.5|1|1.2", SIMLEX.replace(" ", "|") + "\n"],
        ["{a}|{b}|V|{r}|SYNONYMS"],  # SimVerb.
        ["{a}|{b}|{r}|7|{n}|6"],  # RW.
        ["{a}|{b}|{r}|7.5|{n}", "Word 1|Word 2|Human (mean)|1|2\n"],  # WordSim-353's sets.
        ["{n},{a},{b},{r}", ",word1,word2,similarity\n"],
        ["animals,{a},{b},{r}", "topic,word1,word2,score\n"],
        ["{r},{a},{b}", "Values,,Details\nscore,word1,word2\n"],
        ["{a},{b},{r}", "", ",,\n,,\n"],
        ['"{a}","{b}","{comma}"'],
        ["{a};{b};{comma}", "sep=;\n"],
        ['"{a}" "{b}" {r}', "# a comment\n"],
    ],
)
def test_pairs_as_they_are_published_and_saved(layout):
    assert read_pairs(table(*layout), "\t", "utf-8", None) == (PAIRS, RATINGS)


def test_pairs_of_ids():
    pairs = [("7", "3"), ("3", "9")], [1, 2]
    for text in "7 3 1\n3 9 2\n", ",a,b,score\n0,7,3,1\n1,3,9,2\n":
        assert read_pairs(write(text), None, "utf-8", None) == pairs


def test_row_numbers_are_no_ratings():
    with pytest.raises(ValueError, match="no column holds ratings"):
        WV.evaluate_word_pairs(table("{n},{a},{b}", ",word1,word2\n"))


def test_a_rating_that_is_not_plain_is_chosen():
    path = table("{a}|{b}|{n}|{r}", "a|b|age|closeness\n")
    for column in None, "nearness", 5:
        with pytest.raises(ValueError, match="3 'age', 4 'closeness'") as caught:
            WV.evaluate_word_pairs(path, rating_column=column)
        assert column or "rating_column=" in str(caught.value)
    for column in "closeness", 4, "4":
        assert read_pairs(path, "\t", "utf-8", column) == (PAIRS, RATINGS)


@pytest.mark.parametrize("header", ["", "w1|w2|score\n"])
@pytest.mark.parametrize(
    "row",
    ["vin|thé|n/a", "x|y|NA", "x|y|", "x|y|7..5", "vin|thé|high", "x|y|2,5", "x||3", "x|y|2|5"],
)
def test_a_bad_row_is_an_error_wherever_it_stands(row, header):
    first = header.count("\n") + 1
    for layout, line in ((header + row + "\n", ""), first), ((header, row), first + 4):
        with pytest.raises(ValueError, match=f"line {line}: expected two words and a rating"):
            WV.evaluate_word_pairs(table("{a}|{b}|{r}", *layout))


def test_each_file_has_its_own_encoding_and_unicode_form(capsys):
    WV.save_word2vec_format("vectors")
    text = Path(table("{a}|{b}|{r}")).read_text("utf-8")
    for form, encoding in ("NFC", "utf-8"), ("NFD", "utf-8"), ("NFC", "cp1252"):
        write(unicodedata.normalize(form, text), encoding)
        assert main(["evaluate", "vectors", "--pairs", "file", "--encoding", encoding]) == 0
    [result] = set(capsys.readouterr().out.splitlines())
    assert "Spearman -0.5000" in result
    assert "25.0% unknown" in result


@pytest.mark.parametrize(
    "text",
    [
        "café thé vin eau\n",
        "My questions\n\n:drinks\ncafe\u0301\tthe\u0301\tvin\teau\t\n",
        '": drinks",,,\ncafé,thé,"vin",eau\n,,,\n',
        "# four words here\n: drinks;;;\ncafé; thé; vin; eau",
    ],
)
def test_analogies_as_they_are_saved(text):
    accuracy, (section, _) = WV.evaluate_word_analogies(write(text))
    assert (accuracy, section["correct"]) == (1, [("CAFÉ", "THÉ", "VIN", "EAU")])
    assert (section["section"], section.skipped) in [("drinks", 0), ("(no section)", 0)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("café thé vin\ncafé thé vin eau\n", "line 1: expected four words"),
        (": a\ncafé thé vin eau\ncafé thé\n", "line 3: expected four words"),
        (": a\n", "no analogies"),
        (": a\nw x y z\n", "no question"),
    ],
)
def test_analogies_that_cannot_be_scored(text, cause):
    with pytest.raises(ValueError, match=cause):
        WV.evaluate_word_analogies(write(text))


def test_skipped_analogies_are_counted(capsys):
    WV.save("vectors")
    write(": a\ncafé thé vin eau\ncafé thé vin lait\n")
    assert main(["evaluate", "vectors", "--analogies", "file"]) == 0
    assert capsys.readouterr().out.count("100.00%  (1 of 1), 1 skipped") == 2
