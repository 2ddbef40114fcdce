"""Turning the attributes of a model that gensim 4 saved into a model of ours."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from fastw2v.formats.saving import Saveable, blank_model, with_attributes
from fastw2v.gensim_compat.old_models import is_old, old_vectors
from fastw2v.gensim_compat.pickles import InertUnpickler, Record, is_plain, read_side_file
from fastw2v.kernel.huffman import Tree
from fastw2v.keyedvectors import KeyedVectors
from fastw2v.model.weights import Weights
from fastw2v.phrases.models import FrozenPhrases, PhraseModel, Phrases
from fastw2v.phrases.scoring import SCORERS
from fastw2v.phrases.views import Spelling, Tokens
from fastw2v.system.places import Place
from fastw2v.vectors.aliases import edits_in
from fastw2v.word2vec import Word2Vec

_GENSIM_FIELDS = frozenset(
    """
    __ignoreds __numpys __recursive_saveloads __scipys alpha batch_words callbacks cbow_mean comment
    compute_loss connector_words corpus_count corpus_total_words corpus_word_count cum_table
    dbow_words delimiter dm_concat dm_tag_count dv effective_min_count epochs expandos hashfxn hs
    index_to_key key_to_index layer1_size load mapfile_path max_final_vocab max_vocab_size min_alpha
    min_alpha_yet_reached min_count min_reduce negative next_index norms ns_exponent null_word
    phrasegrams progress_per random raw_vocab running_training_loss sample scoring seed sg
    shrink_windows sorted_vocab syn1 syn1neg threshold total_train_time train_count vector_size
    vectors vectors_lockf vocab window workers wv
    """.split()  # noqa: SIM905
)
_PADDING_KEY = "\0"
_OWN_CLASS = re.compile(rb"(?:\x8c.|\x80.c)fastw2v\b", re.DOTALL)
_OWN_PICKLE = (
    "it is a pickle of fastw2v's own model, which `save` does not write: "
    "open it with pickle.load, or joblib.load, if you trust it"
)

type Fields = dict[str, Any]
type SideFile = Callable[[str], Any]


def load_gensim(data: bytes, place: Place, mmap: str | None, wanted: type | None) -> Saveable:
    """Build the model in a pickle, with the arrays that gensim stored beside it.

    If no class is `wanted`, but only word vectors, the model may be of any age.
    """
    # The class comes first, so this also knows joblib's files, which the reader cannot finish.
    if _OWN_CLASS.search(data, 0, 64):
        raise ValueError(_OWN_PICKLE)
    saved, side_file = InertUnpickler(data).load(), partial(read_side_file, place, mmap=mmap)
    if not isinstance(saved, Record):
        raise ValueError(f"it is a pickle of a {type(saved).__name__}, not of a gensim model")
    if not is_old(saved):
        return _build(saved, side_file, wanted or Saveable)
    is_table = "window" not in saved.fields and wanted and issubclass(wanted, KeyedVectors)
    if (wanted is None or is_table) and (table := old_vectors(saved, side_file)) is not None:
        return table
    is_phrases = "threshold" in saved.fields
    remedy = "load and save it with gensim 4" if is_phrases else "load_vectors reads its words"
    raise ValueError(f"it is from gensim 3 or older; {remedy}")


def _build(saved: Record, side_file: SideFile, wanted: type, prefix: str = "") -> Saveable:
    kind, everything = _kind_of(saved), dict(saved.fields)
    model = blank_model(kind, wanted)
    # The list of side files outlives `load`, so a later pickle has it as well as the arrays.
    for name in dict.fromkeys(everything.get("__numpys", ())):
        if name not in everything:
            everything[name] = side_file(prefix + name)
    fields = {name: value for name, value in everything.items() if name in _GENSIM_FIELDS}
    attributes = {name: value for name, value in everything.items() if name not in fields}
    for name in fields.keys() & {"wv", "dv"} if kind != "KeyedVectors" else ():
        fields[name] = _build(fields[name], side_file, Saveable, f"{prefix}{name}.")
    if "comment" in fields:
        attributes["comment"] = fields.pop("comment")
    expandos = fields["expandos"] = dict(fields.get("expandos", {}))
    if lost := [*_drop_objects(attributes), *_drop_objects(expandos)]:
        message = f"loaded without {', '.join(lost)}: only plain data and arrays are read"
        warnings.warn(message, stacklevel=5)
    _CONVERSIONS[kind][1](model, fields)
    return with_attributes(model, attributes)


def _drop_objects(values: Fields) -> list[str]:
    """Remove the values that could not be read whole, and list their names."""
    names = [name for name, value in values.items() if not is_plain(value)]
    for name in names:
        del values[name]
    return names


def _kind_of(saved: Record) -> str:
    """Know a model by its attributes, as a user's subclass has a name of its own."""
    names = saved.fields.keys()
    if "fastw2v state" in names:
        raise ValueError(_OWN_PICKLE)
    if "bucket" in names:
        raise ValueError("it holds a FastText model; export it with wv.save_word2vec_format")
    for kind, (telltales, _) in _CONVERSIONS.items():
        if telltales <= names:
            return kind
    raise ValueError(f"it holds a {saved.kind}, which is no model of gensim 4 that fastw2v has")


def _convert_vectors(table: KeyedVectors, fields: Fields) -> None:
    if not is_plain(fields["index_to_key"]):
        raise ValueError("its keys are not plain data")
    table._restore({"vectors_lockf": np.ones(1, np.float32), **fields})
    edits = edits_in(fields.get("key_to_index", {}), table.index_to_key[: table._filled()])
    # gensim leaves integer tags out of its mapping, so their absence is no deletion.
    table._edit(
        {
            key: row
            for key, row in edits.items()
            if is_plain(key) and not (row is None and isinstance(key, int))
        }
    )


def _convert_model(model: Word2Vec, fields: Fields) -> None:
    model._restore(
        {"shrink_windows": True, "progress": False, "backend": "auto", "run": None}
        | Weights().state()
        | {name: value for name, value in fields.items() if value is not None}
        | {name: fields[name] for name in ("max_vocab_size", "max_final_vocab")}
        | {name: fields[name] or 0 for name in ("seed", "sample")}
        | {"epochs_trained": fields["train_count"] * fields["epochs"]}
    )
    codes, points, _ = (model.wv.expandos.pop(a, None) for a in ("code", "point", "sample_int"))
    if not len(model.wv):
        return
    model._weights = weights = Weights(sampled=fields.get("syn1neg"))
    if "syn1" in fields and codes is not None and points is not None:
        weights.tree, weights.nodes = _tree(codes, points, fields["syn1"])
    if fields.get("null_word") and _PADDING_KEY in model.wv.key_to_index:
        model.wv = _without_padding(model.wv, weights)
    needed = (model.negative, weights.sampled), (model.hs, weights.nodes)
    if any(setting > 0 and matrix is None for setting, matrix in needed):
        weights.padding = None  # The model then has no output weights, and says so when asked.
        return
    if weights.padding is None:
        weights.padding = np.zeros((1, model.wv.vector_size), np.float32)
    with suppress(ValueError, TypeError):  # A setting that gensim let pass is refused by `train`.
        model._grow_weights()


def _tree(codes: Any, points: Any, weights: Any) -> tuple[Tree, Any]:
    """Rebuild a tree from each word's branches and nodes. gensim numbers the root last."""
    size = len(codes)
    lengths = np.fromiter(map(len, codes), np.int64)
    nodes = size - 2 - np.concatenate(list(points)).astype(np.int64)
    steps = 2 * nodes + np.concatenate(list(codes)).astype(np.int64)
    links = np.full((2, size), -1, np.int32)
    if size > 1:
        links[0] = steps[np.cumsum(lengths) - 1]
        links[1, nodes[1:]] = steps[:-1]
        links[1, 0] = -1
    return Tree(links), np.concatenate([weights[: size - 1][::-1], weights[size - 1 :]])


def _without_padding(wv: KeyedVectors, weights: Weights) -> KeyedVectors:
    """Move the vector that pads `dm_concat` out of the vocabulary, where gensim keeps it."""
    row = wv.key_to_index[_PADDING_KEY]
    weights.padding = np.array(wv.vectors[row : row + 1])
    if weights.sampled is not None:
        weights.sampled = np.delete(weights.sampled, row, axis=0)
    if weights.tree is not None and weights.nodes is not None:
        weights.tree, nodes = weights.tree.without_leaf(row)
        weights.nodes = weights.nodes[nodes]
    return wv.vectors_for_all(
        wv.index_to_key[:row] + wv.index_to_key[row + 1 :], copy_vecattrs=True
    )


def _convert_phrase_settings(model: PhraseModel, fields: Fields) -> None:
    names = {scorer.__name__: name for name, scorer in SCORERS.items()}
    PhraseModel._restore(model, {**fields, "scoring": names.get(fields["scoring"].kind)})


def _convert_frozen_phrases(model: FrozenPhrases, fields: Fields) -> None:
    _convert_phrase_settings(model, fields)
    model.phrasegrams = fields["phrasegrams"]


def _convert_phrases(model: Phrases, fields: Fields) -> None:
    Phrases.__init__(model, max_vocab_size=fields["max_vocab_size"])
    _convert_phrase_settings(model, fields)
    model._counts.add_counted(_separated(fields["vocab"], model._spelling), model.connector_words)
    model._counts.total = int(fields["corpus_word_count"])
    model._type_surplus = len(fields["vocab"]) - model._counts.types


def _separated(vocab: dict[str, int], spelling: Spelling) -> dict[Tokens, int]:
    """Tell words from pairs in gensim's counts, which spell both alike. An entry may be both."""
    counts: dict[Tokens, int] = {}
    for key, count in vocab.items():
        pairs = [pair for pair in spelling.readings(key) if pair[0] in vocab and pair[-1] in vocab]
        if not pairs:
            counts[key,] = count
        for pair in pairs:
            counts[pair] = count
            counts[pair[:1]], counts[pair[-1:]] = vocab[pair[0]], vocab[pair[-1]]
    return counts


# For each kind, the attributes that give it away, and the function that converts it.
_CONVERSIONS: dict[str, tuple[set[str], Callable[[Any, Fields], None]]] = {
    "KeyedVectors": ({"index_to_key"}, _convert_vectors),
    "Doc2Vec": ({"dv", "dm_concat"}, _convert_model),
    "Word2Vec": ({"wv", "sg"}, _convert_model),
    "FrozenPhrases": ({"phrasegrams", "connector_words"}, _convert_frozen_phrases),
    "Phrases": ({"vocab", "connector_words"}, _convert_phrases),
}
