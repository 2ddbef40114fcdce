"""Word2Vec as its users meet it: inputs, settings, callbacks, errors and threads."""

import gzip
import logging
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from training_samples import SMALL, On, Reiterable, knows_topics, run_python, topical, weights

from fastw2v import Corpus, DivergenceError, LineSentence, Phrases, StopTraining, Word2Vec
from fastw2v.kernel.backends import backend_names
from fastw2v.model import feeding

TEXT = topical(600)
MODES = [{"sg": 1}, {"sg": 0}, {"sg": 1, "hs": 1, "negative": 0}, {"hs": 1, "cbow_mean": 0}]


def built(text=TEXT, **options):
    model = Word2Vec(**SMALL | options)
    model.build_vocab(text)
    return model


def write(path, sentences):
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), "utf-8")
    return path


def workers_alive():
    return [thread for thread in threading.enumerate() if thread.name.startswith("fastw2v")]


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_words_of_a_topic_become_neighbours(mode, workers):
    # Long enough for workers to keep copies of rows.
    corpus = Corpus(topical(8_200 * workers if workers > 1 else 2_000))
    model = Word2Vec(corpus, **SMALL | mode | {"workers": workers, "epochs": 1, "window": 2})
    assert knows_topics(model.wv)
    assert (model.wv.vectors.dtype, model.wv.vectors.flags.c_contiguous) == (np.float32, True)


def test_one_worker_gives_the_same_bits_in_any_process():
    code = """if True:
        import hashlib, fastw2v
        text = [[f"w{n * m % 97}" for n in range(30)] for m in range(500)]
        words = fastw2v.Word2Vec(text, workers=1, hs=1, epochs=1)
        documents = [fastw2v.TaggedDocument(s, [s[1], s[2]]) for s in text]
        model = fastw2v.Doc2Vec(documents, workers=1, epochs=1)
        for array in words.wv.vectors, model.dv.vectors, model.infer_vector(text[1]):
            print(hashlib.sha1(array.tobytes()).hexdigest())
    """
    first, second = (run_python(code, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12")
    assert first == second
    assert len(set(first.split())) == 3


def test_seeds():
    def trained(seed):
        return weights(Word2Vec(TEXT, **SMALL, seed=seed))

    assert trained(7) == trained(np.int64(7)) != trained(8)
    drawn = Word2Vec(TEXT, **SMALL, seed=None)
    assert trained(None) != weights(drawn) == trained(drawn.seed)


@pytest.mark.parametrize("piece", [700, 10_000, 13_000])
def test_every_kind_of_input_trains_the_same_model(piece, tmp_path, monkeypatch):
    monkeypatch.setattr(feeding, "STREAMED_TOKENS", piece)
    text = [*topical(1_000), *topical(1, 14_321), *topical(1_100, 7), ["rare"]]
    path = write(tmp_path / "text.txt", text)
    (tmp_path / "text.gz").write_bytes(gzip.compress(path.read_bytes(), 1))
    options = SMALL | {"sample": 5e-3, "min_count": 2}
    wanted = weights(Word2Vec(text, **options))
    assert weights(Word2Vec(Reiterable(text), **options)) == wanted
    if piece == 700:
        arrays = np.array([np.array(words) for words in text], object)
        for kind in (
            tuple(map(tuple, text)),
            map(list, text),
            Corpus(text),
            LineSentence(path),
            arrays,
        ):
            assert weights(Word2Vec(kind, **options)) == wanted
        for file in path, str(path), tmp_path / "text.gz":
            assert weights(Word2Vec(corpus_file=file, **options)) == wanted


class OnePass:
    """Looks as if it could be read again."""

    def __init__(self, items):
        self.items = iter(items)

    def __iter__(self):
        yield from self.items


@pytest.mark.parametrize("kind", [iter, OnePass])
def test_one_pass_input_trains_fully(kind):
    wanted = weights(Word2Vec(TEXT, **SMALL))
    assert weights(Word2Vec(kind(TEXT), **SMALL)) == wanted
    model = built(text := kind(TEXT))
    assert model.train(text, total_examples=model.corpus_count) == (12_000, 12_000)
    assert weights(model) == wanted
    model = built()
    model.train(kind(TEXT))
    assert weights(model) == wanted


def test_an_iterable_that_runs_dry_after_an_epoch_is_an_error():
    with pytest.raises(RuntimeError, match=r"Corpus\(sentences\)"):
        built().train(OnePass(TEXT), total_words=6_000)


def test_stale_text_is_never_replayed(tmp_path):
    text, path = TEXT.copy(), write(tmp_path / "text.txt", TEXT)
    for source in text, Reiterable(text), LineSentence(path):
        text[:] = TEXT
        write(path, text)
        model = built(source)
        del text[100:]
        write(path, text)
        assert model.train(source, epochs=1) == (1_000, 1_000)


def test_an_iterable_is_read_each_epoch_and_a_phrased_list_once(monkeypatch):
    Word2Vec(stream := Reiterable(TEXT), **SMALL | {"epochs": 3})
    assert stream.passes == 1 + 3
    phrases = Phrases(TEXT, min_count=1, threshold=0.1)
    wanted = weights(Word2Vec(list(phrases[TEXT]), **SMALL))
    assert any("_" in word for word in wanted[0])
    assert weights(Word2Vec(phrases[Reiterable(TEXT)], **SMALL)) == wanted
    monkeypatch.setattr(phrases, "merge_each", None)  # Iterating over the view would now fail.
    assert weights(Word2Vec(phrases[TEXT], **SMALL)) == wanted


def test_every_token_of_one_long_line_trains():
    line = ["early"] * 40_000 + ["late", "later"] * 5
    model = built([line], workers=3)
    start = model.wv["later"].copy()
    assert model.train([line], epochs=1) == (40_010, 40_010)
    assert (model.wv["later"] != start).all()


def test_files_as_people_save_them(tmp_path):
    wanted, path = weights(Word2Vec(TEXT, **SMALL)), tmp_path / "text.txt"
    saved = "\ufeff" + "\r".join("\u00a0\t".join(words) for words in TEXT)
    path.write_bytes(saved.encode())
    assert weights(Word2Vec(corpus_file=path, **SMALL)) == wanted
    path.write_bytes("caf\u00e9 au lait".encode("latin-1"))
    with pytest.raises(ValueError, match=r"text\.txt.*encoding="):
        Word2Vec(corpus_file=path)


@pytest.mark.parametrize("text", ["a text", ["a sentence"], Reiterable(["a sentence"])])
def test_a_string_is_no_sentence(text):
    with pytest.raises(TypeError, match=r"split\(\)"):
        Word2Vec(text)
    with pytest.raises(TypeError, match=r"split\(\)"):
        built().train(text, total_words=2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("window", value) for value in (0, -1, 2.5, 10**9 + 1)],
        *[("vector_size", value) for value in (0, "100", 10**6 + 1, 10**400)],
        *[("negative", value) for value in (-1, 0, 1001)],
        *[("alpha", value) for value in (-0.1, float("nan"), float("inf"))],
        *[("workers", value) for value in (0, -2, 4097)],
        *{"epochs": 0, "sample": -1, "sg": 2, "min_count": -1, "backend": "gpu"}.items(),
        *{"max_final_vocab": 0, "seed": "x", "ns_exponent": 1e9}.items(),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_settings_are_refused_before_any_reading(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        Word2Vec(text := Reiterable(TEXT), **{name: value})
    assert text.passes == 0


@pytest.mark.parametrize(
    "options",
    [
        {"window": 10**9},
        {"negative": 1000, "alpha": 1e-3},
        {"vector_size": 10**6, "negative": 1},
        {"workers": 4096},
        {"vector_size": 16.0, "window": np.int32(2), "epochs": 1.0, "workers": 2.0},
        {"min_count": 0, "batch_words": 4, "hs": True, "sample": None},
    ],
    ids=str,
)
def test_settings_at_their_limits_and_as_clients_pass_them(options):
    model = Word2Vec([["a", "b", "a"]], **SMALL | options)
    assert np.isfinite(model.wv.vectors).all()
    assert model.syn1neg.any()


def test_defaults():
    assert Word2Vec().workers == Word2Vec(workers=-1).workers == os.process_cpu_count()
    assert [Word2Vec(**mode).alpha for mode in MODES] == [0.025, 0.05, 0.025, 0.025]
    vectors = built(vector_size=200).wv.vectors
    assert 0.99 / 200 < -vectors.min() <= 1 / 200
    assert 0.99 / 200 < vectors.max() <= 1 / 200


def test_the_backend_is_named_and_can_be_chosen():
    assert Word2Vec().backend == backend_names()[0]
    assert [Word2Vec(backend=name).backend for name in backend_names()] == backend_names()


@pytest.mark.parametrize("text", [[], [[]], [["once"]]])
def test_nothing_to_learn_is_an_error(text):
    with pytest.raises(RuntimeError, match="vocabulary is empty"):
        Word2Vec(text)


def test_a_call_that_trains_no_word_says_so(caplog):
    assert built().train([["unknown"]]) == (0, 2)
    assert [record.levelname for record in caplog.records] == ["WARNING"]


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_vocabulary_of_one_word(mode):
    assert np.isfinite(Word2Vec([["a"] * 9], **SMALL | mode).wv.vectors).all()


def test_arguments_of_train_hold_for_that_call():
    model, rates = built(alpha=0.03, min_alpha=0.01), []
    note = On(epoch_end=lambda model: rates.append(model.min_alpha_yet_reached))
    model.train(
        TEXT, epochs=4, start_alpha=0.05, end_alpha=0.01, compute_loss=True, callbacks=[note]
    )
    assert (model.epochs, model.alpha, model.compute_loss) == (2, 0.03, False)
    model.train(TEXT, callbacks=[note])
    assert rates == pytest.approx([0.04, 0.03, 0.02, 0.01, 0.02, 0.01])
    assert len(model.loss_history) == 4


def test_a_loop_of_single_epochs_draws_as_one_call_does():
    looped, whole = (built(alpha=0.02, min_alpha=0.02, sample=1e-3) for _ in range(2))
    counts = [looped.train(TEXT, epochs=1)[0] for _ in range(3)]
    assert whole.train(TEXT, epochs=3)[0] == sum(counts)
    assert len(set(counts)) == 3
    assert weights(looped) == weights(whole)


def test_the_rate_falls_within_an_epoch():
    text = [[f"a{part}", f"b{part}"] + ["filler"] * 9_998 for part in range(4)]
    model = Word2Vec(**SMALL | {"min_count": 0}, window=1, negative=1, alpha=4e-3, min_alpha=0)
    model.build_vocab_from_freq({word: 0 for words in text for word in words[:2]} | {"noise": 1})
    model.wv.vectors[:] = 1
    model.train(text, epochs=1)
    # From zero, an output moves by half the rate times its input.
    moved = [model.syn1neg[model.wv.get_index(f"a{part}"), 0] for part in range(4)]
    assert moved == pytest.approx([2e-3, 1.5e-3, 1e-3, 0.5e-3], rel=1e-3)


def test_callbacks_run_in_order_on_current_vectors():
    events, seen = [], []
    names = ("train_begin", "epoch_begin", "epoch_end", "train_end")
    log = On(**{name: lambda _, name=name: events.append(name) for name in names})
    look = On(epoch_end=lambda model: seen.append(model.wv.vectors.copy()))
    model = Word2Vec(topical(17_000), **SMALL | {"workers": 2}, callbacks=[log, look])
    assert events == ["train_begin", *["epoch_begin", "epoch_end"] * 2, "train_end"]
    assert (seen[0] != seen[1]).any()
    assert (seen[1] == model.wv.vectors).all()


def test_a_callback_may_write_to_the_vectors_or_replace_them():
    def replace(model):
        model.wv.vectors = np.asfortranarray(model.wv.vectors, np.float64) * 0.5

    def write(model):
        model.wv.vectors *= 0.5

    first, second = (Word2Vec(TEXT, **SMALL, callbacks=[On(epoch_end=f)]) for f in (replace, write))
    assert weights(first) == weights(second) != weights(Word2Vec(TEXT, **SMALL))


def test_a_callback_stops_training():
    def stop(model):
        if len(model.loss_history) == 2:
            raise StopTraining

    model, told = built(epochs=9, compute_loss=True), []
    callbacks = [On(epoch_end=stop), On(epoch_end=told.append, train_end=told.append)]
    assert model.train(TEXT, callbacks=callbacks) == (12_000, 12_000)
    assert told == [model] * 3


def test_loss():
    model = Word2Vec(TEXT, **SMALL | {"epochs": 3}, compute_loss=True, sg=1)
    assert model.loss_history == sorted(model.loss_history, reverse=True)
    assert model.get_latest_training_loss() == pytest.approx(sum(model.loss_history), rel=1e-12)
    assert weights(model) == weights(Word2Vec(TEXT, **SMALL | {"epochs": 3}, sg=1))
    model.train(TEXT, epochs=1)
    assert model.get_latest_training_loss() == model.loss_history[3]


def test_loss_is_summed_over_workers_in_float64():
    text = topical(6_000)
    model = built(text, hs=1, negative=0, alpha=0, min_alpha=0, workers=3, compute_loss=True)
    model.train(text, epochs=1)
    depths = np.diff(model._weights.tree.paths[0])
    decisions = depths @ model.wv.expandos["count"]
    assert model.loss_history == [pytest.approx(decisions * np.log(2), rel=1e-9)]


def test_progress_is_shown_only_on_request(capsys, caplog):
    with caplog.at_level(logging.INFO):
        model = Word2Vec(TEXT, **SMALL)
    assert capsys.readouterr() == ("", "")
    assert "epoch 2 of 2" in caplog.text
    model.train(TEXT, progress=True)
    assert "12.0k/12.0k" in capsys.readouterr().err


@pytest.mark.parametrize("backend", backend_names())
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_divergence_is_an_error(mode, backend):
    with pytest.raises(DivergenceError, match=r"epoch 1, at alpha=50"):
        Word2Vec(TEXT, **SMALL | mode, alpha=50, backend=backend)
    for poison in np.nan, np.inf:
        model = built(**mode, backend=backend)
        model.wv.vectors[3, -1] = poison
        with pytest.raises(DivergenceError, match="NaN"):
            model.train(TEXT)
        assert np.isfinite(np.delete(model.wv.vectors, 3, axis=0)).all()


def test_an_error_in_the_iterable_reaches_the_caller(monkeypatch):
    class Failing:
        def __iter__(self):
            yield from TEXT * 5
            raise KeyError("mine")

    monkeypatch.setattr(feeding, "STREAMED_TOKENS", 10_000)
    with pytest.raises(KeyError, match="mine"):
        built(workers=2).train(Failing(), total_words=10**6)
    assert not workers_alive()


def test_ctrl_c_joins_the_workers_and_leaves_a_usable_model():
    text = topical(1, 40_000)
    # One chunk alone would take minutes.
    model = built(text, workers=2, sg=1, window=5_000, negative=50, alpha=1e-9, min_alpha=0)

    def interrupt():
        while not (model.syn1neg.any() and len(workers_alive()) == 2):
            time.sleep(0.005)
        time.sleep(0.05)
        signal.raise_signal(signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        model.train(text)
    signal.signal(signal.SIGINT, handler)
    assert not workers_alive()
    model.window, model.negative = 5, 5
    model.train(TEXT, epochs=5, start_alpha=0.025)
    assert knows_topics(model.wv)


def test_ctrl_c_while_a_worker_starts_joins_it_too(monkeypatch):
    text, start = topical(1, 10_000), threading.Thread.start
    model = built(text, sg=1, window=5_000, negative=50, alpha=1e-9, min_alpha=0)

    def interrupted_start(thread):
        start(thread)
        while not model.syn1neg.any():
            time.sleep(0.005)
        raise KeyboardInterrupt

    monkeypatch.setattr(threading.Thread, "start", interrupted_start)
    with pytest.raises(KeyboardInterrupt):
        model.train(text)
    assert not workers_alive()


def holder(model, name):
    return model.wv if name == "vectors" else model


def unaligned(matrix):
    return np.frombuffer(bytearray(b"\0" + matrix.tobytes()), np.float32, offset=1).reshape(-1, 16)


@pytest.mark.parametrize("name", ["vectors", "syn1neg", "syn1"])
@pytest.mark.parametrize(
    "recast",
    [
        np.float64,
        np.asfortranarray,
        unaligned,
        lambda matrix: matrix.astype(">f4"),
        lambda matrix: matrix.repeat(2, axis=1)[:, ::2],
        lambda matrix: np.broadcast_to(matrix, matrix.shape),
    ],
    ids=["float64", "fortran", "unaligned", "big-endian", "strided", "read-only"],
)
def test_an_array_of_another_layout_trains_the_same(name, recast):
    model, plain = (Word2Vec(TEXT[:40], **SMALL, hs=1) for _ in range(2))
    setattr(holder(model, name), name, recast(getattr(holder(model, name), name)))
    assert model.train(TEXT[:40]) == plain.train(TEXT[:40])
    assert weights(model) == weights(plain)


@pytest.mark.parametrize("name", ["vectors", "syn1neg", "syn1"])
@pytest.mark.parametrize("shape", [(48, 15), (49, 16), (48 * 16,), (48, 16, 1), (), (0, 0)])
def test_an_array_of_another_shape_is_refused(name, shape):
    model = built(hs=1)
    setattr(holder(model, name), name, np.zeros(shape, np.float32))
    for call in model.train, model.score:
        with pytest.raises(ValueError, match="shape"):
            call(TEXT)


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: setattr(model, "vector_size", 32),
        lambda model: setattr(model, "window", -1),
        lambda model: setattr(model.wv, "vectors", model.wv.vectors[:5]),
        lambda model: setattr(model.wv, "vectors_lockf", np.zeros(5)),
        lambda model: model.wv.key_to_index.update(a1=10**6),
        lambda model: model.wv.index_to_key.append("new"),
        lambda model: model.wv.expandos["count"].fill(-1),
    ],
)
def test_a_damaged_model_is_refused(damage):
    model = built()
    damage(model)
    with pytest.raises(ValueError, match=r"shape|vector_size|window|keys|count"):
        model.train(TEXT)


def test_an_edited_corpus_is_refused():
    model = built(corpus := Corpus(TEXT), hs=1)
    corpus.words.clear()
    for call in model.train, model.score:
        with pytest.raises(ValueError, match=r"corpus\.words"):
            call(corpus)


def test_one_model_in_two_threads_works_or_raises():
    model = built(workers=2, hs=1)

    def grow():
        for number in range(30):
            model.build_vocab([[f"new{number}"]], update=True)
            time.sleep(0.001)

    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(model.train, TEXT, epochs=3) for _ in range(2)] + [pool.submit(grow)]
    assert all(isinstance(call.exception(), ValueError | None) for call in calls)
    assert np.isfinite(model.wv.vectors).all()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_training_after_fork():
    code = """if True:
        import os, fastw2v
        text = [list("abcdefgh") * 4000]
        model = fastw2v.Word2Vec(text, workers=2, epochs=1, sample=0)
        if os.fork():
            print(os.wait()[1], model.train(text))
        else:
            print(model.train(text), flush=True)
            os._exit(0)
    """
    assert run_python(code).splitlines() == ["(32000, 32000)", "0 (32000, 32000)"]


def test_predict_output_word_is_a_softmax_over_all_words():
    model = Word2Vec(TEXT, **SMALL | {"epochs": 5})
    chances = np.exp(model.syn1neg @ model.wv[["b1", "b2"]].mean(axis=0))
    predicted = model.predict_output_word(["b1", "unknown", "b2"], topn=5)
    assert [chance for _, chance in predicted] == pytest.approx(
        np.sort(chances / chances.sum())[:-6:-1], rel=1e-5
    )
    assert {word[0] for word, _ in predicted} == {"b"}
    assert model.predict_output_word(["unknown"]) is None
    with pytest.raises(RuntimeError, match="hs=1"):
        model.score(TEXT)


@pytest.mark.parametrize("reload", [False, True])
def test_sorting_a_models_words_keeps_what_it_has_learned(reload):
    model = Word2Vec(TEXT, **SMALL, hs=1, sorted_vocab=0)
    model = pickle.loads(pickle.dumps(model)) if reload else model
    keys, scores = model.wv.index_to_key[:], model.score(TEXT[:5])
    outputs = model.syn1neg.copy()
    model.wv.sort_by_descending_frequency()
    assert model.wv.index_to_key != keys
    assert (model.syn1neg[[model.wv.get_index(key) for key in keys]] == outputs).all()
    assert (model.score(TEXT[:5]) == scores).all()
