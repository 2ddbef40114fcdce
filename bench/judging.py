"""Scoring word vectors, and holding them to the scores of other vectors."""

import statistics

from fastw2v import KeyedVectors

# How far a mean score may fall below the peer's.
FLOORS = {"analogies": 0.01, "pairs": 0.015}
# These hold for a mean of three runs on a large text. Elsewhere noise alone would break them: one
# run's accuracy varies by .005, and on a small text its gap in similarity has a deviation of .05.
STEADY_RUNS, STEADY_WORDS, SMALL_TEXT_DEVIATION = 3, 5_000_000, 0.05


def allowances(runs, words):
    """Return `FLOORS`, widened where so few runs or words are too noisy for them."""
    allowed = {name: floor * (1 if runs >= STEADY_RUNS else 2) for name, floor in FLOORS.items()}
    if words < STEADY_WORDS:
        allowed["pairs"] = max(allowed["pairs"], 3 * SMALL_TEXT_DEVIATION / runs**0.5)
    return allowed


class Judge:
    """Scores tables, which have `index_to_key` and `vectors`, on whichever sets it was given."""

    def __init__(self, analogies, pairs):
        self.analogies, self.pairs = analogies, pairs

    def __call__(self, *tables):
        """Return the tables' mean scores as text: analogy accuracy / correlation with the pairs."""
        return _text(self.scores(*tables))

    def scores(self, *tables):
        """Return the tables' mean scores, by the names in `FLOORS`."""
        each = [dict(self._scores(table)) for table in tables]
        return {name: statistics.mean(scores[name] for scores in each) for name in each[0]}

    def hold(self, row, words, ours, theirs=()):
        """Note both sides' scores in `row`, and assert that ours are above the floors.

        Each side is a list of tables, one for each run on a text of `words` words.
        """
        sides = [self.scores(*tables) for tables in (ours, theirs) if tables]
        row.note = f"{' against '.join(map(_text, filter(None, sides)))} {row.note}".strip()
        for name, score in sides[1].items() if theirs else ():
            floor = score - allowances(len(ours), words)[name]
            assert sides[0][name] >= floor, f"{name}: {sides[0][name]:.3f} is below {floor:.3f}"

    def _scores(self, table):
        wv = KeyedVectors.from_arrays(list(table.index_to_key), table.vectors)
        if self.analogies:
            yield "analogies", wv.evaluate_word_analogies(self.analogies, restrict_vocab=30_000)[0]
        if self.pairs:
            yield "pairs", wv.evaluate_word_pairs(self.pairs)[1][0]


def _text(scores):
    return " / ".join(f"{score:.3f}" for score in scores.values())
