import gzip
import itertools
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.special import gammaln, softmax
from sklearn.metrics import adjusted_rand_score

import topicstudy as ts
from planted import match, planted
from topicstudy.corpus.questions import collect, read_questions
from topicstudy.measures.ranking import by_topics, ranks
from topicstudy.models.exchange import bags
from topicstudy.models.vectors import doc2vec_encoder, fit_doc2vec
from topicstudy.storage import read_bundle, write_bundle

TINY = ts.Corpus.from_tokens([["a", "b", "a"], ["c"], [], ["b", "c"]])
FITS = {
    "lda": lambda corpus: ts.fit_lda(corpus, topics=3, sweeps=30),
    "hdp": lambda corpus: ts.fit_hdp(corpus, sweeps=60),
    "ctm": lambda corpus: ts.fit_ctm(corpus, topics=3, iterations=300),
    "gaussian": lambda corpus: ts.fit_gaussian_lda(corpus, topics=4, sweeps=10),
}


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
def test_tiny_corpus_and_unknown_words_give_finite_shares_that_survive_saving(fit, tmp_path):
    model = fit(TINY)
    model.save(tmp_path / "model.zip")
    loaded, questions = (
        ts.load_model(tmp_path / "model.zip"),
        ts.Corpus.from_tokens([["unknown"], [], ["c", "a"]]),
    )
    for rows in (
        model.topic_word,
        model.doc_topic,
        model.infer(questions),
        model.infer(questions.subset([0])),
    ):
        assert (rows >= 0).all()
        np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=1e-6)
    np.testing.assert_array_equal(loaded.infer(questions), model.infer(questions))
    np.testing.assert_array_equal(loaded.doc_topic, model.doc_topic)
    assert loaded.fingerprint == model.fingerprint == fit(TINY).fingerprint


def test_ctm_trained_for_long_on_a_tiny_corpus_keeps_a_valid_covariance():
    details = FITS["ctm"](TINY).details
    assert np.linalg.eigvalsh(details["covariance"]).min() > 0.01
    np.testing.assert_allclose(np.diag(details["correlation"]), 1)


def test_a_model_saved_in_format_1_opens():
    model = ts.load_model(Path(__file__).parent / "files" / "model-format-1.zip")
    assert (model.fingerprint, model.ids) == ("231c61dc6b5f", ["first", "second"])
    assert model.top_words(2) == [["öl", "see"], ["berg"]]
    np.testing.assert_allclose(model.doc_topic, [[3.5 / 4, 0.5 / 4], [0.5 / 3, 2.5 / 3]])


def test_a_newer_or_damaged_model_file_is_refused(tmp_path):
    path = tmp_path / "model.zip"
    FITS["lda"](TINY).save(path)
    write_bundle(path, read_bundle(path) | {"format_version": 99})
    with pytest.raises(ts.InputError, match="newer"):
        ts.load_model(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ts.InputError, match="damaged"):
        ts.load_model(path)


def test_inference_is_close_to_the_enumerated_posterior_mean():
    model = ts.fit_lda(planted(3, words=30, overlap=0.5)[0], topics=3, sweeps=50, beta=0.5, alpha_sum=1.5)
    words = [0, 0, 3, 7, 11, 20]
    states = np.array(list(itertools.product(range(3), repeat=len(words))))
    counts = (states[:, :, None] == np.arange(3)).sum(axis=1) + model.alpha
    weights = softmax(np.log(model.topic_word[states, words]).sum(axis=1) + gammaln(counts).sum(axis=1))
    found = model.infer(ts.Corpus.from_tokens([["other"], [model.vocabulary[w] for w in words]]))[1]
    np.testing.assert_allclose(found, weights @ counts / counts[0].sum(), atol=0.03)


def test_ctm_inference_finds_the_posterior_mode():
    corpus, _ = planted(4, documents=100)
    model = ts.fit_ctm(corpus, topics=4)
    mean, precision = model.details["mean"], np.linalg.inv(model.details["covariance"])
    counts = corpus.counts[[0]].toarray()[0]
    mode = optimize.minimize(
        lambda eta: (
            (eta - mean) @ precision @ (eta - mean) / 2 - counts @ np.log(softmax(eta) @ model.topic_word)
        ),
        mean,
    ).x
    np.testing.assert_allclose(model.infer(corpus)[0], softmax(mode), atol=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_hdp_finds_three_disjoint_vocabularies(seed):
    random = np.random.default_rng(seed)
    corpus = ts.Corpus.from_tokens(
        [[f"{d % 3}-{w}" for w in random.integers(40, size=50)] for d in range(120)]
    )
    assert ts.fit_hdp(corpus, seed=seed, sweeps=300).topics == 3


@pytest.mark.parametrize(
    ("topics", "shape"),
    [
        (5, {"seed": 1}),
        (8, {"documents": 400, "mixing": 0.3, "overlap": 0.1, "seed": 3}),
        (10, {"documents": 500, "seed": 4}),
        (20, {"documents": 600, "words": 1000, "seed": 2}),
    ],
)
def test_hdp_settles_on_the_planted_topics(topics, shape):
    corpus, phi = planted(topics, **shape)
    model = ts.fit_hdp(corpus)
    assert topics <= model.topics <= topics + 2
    assert match(phi, model.topic_word)[1].max() < 0.2
    assert abs(model.details["drift"]) < 0.1


def test_hdp_reports_drift_when_it_is_stopped_early():
    assert ts.fit_hdp(planted(5)[0], sweeps=60).details["drift"] < -0.1


@pytest.fixture
def xquad(data_file):
    paragraphs, questions = read_questions(data_file("xquad.de.json"), "windows-1252")
    return collect(ts.read_corpus(paragraphs, language="de"), questions, "XQuAD").split()[1]


def mean_rank(model, asked):
    return ranks(by_topics(model), asked.questions, asked.answers, len(asked.corpus)).mean()


def test_hdp_settles_on_a_small_real_corpus_keeps_its_tokens_and_finds_documents(xquad):
    model = ts.fit_hdp(xquad.corpus)
    assert abs(model.details["drift"]) < 0.1
    assert model.doc_weights.sum() >= 0.9 * xquad.corpus.lengths.sum()
    assert mean_rank(model, xquad) < 8  # of 240; the last sample alone, without its small topics, gave 19


def test_gaussian_lda_finds_documents_in_a_small_real_corpus(xquad):
    assert mean_rank(ts.fit_gaussian_lda(xquad.corpus, topics=20, sweeps=10), xquad) < 16  # chance is 120


def test_gaussian_lda_learns_its_vectors_from_a_small_corpus():
    corpus, _ = planted(4, documents=80, length=40, mixing=0.02, words=2000)
    model = ts.fit_gaussian_lda(corpus, topics=4, sweeps=10)
    assert adjusted_rand_score(corpus.labels, model.doc_topic.argmax(axis=1)) > 0.8


def test_gaussian_lda_says_when_it_cannot_work():
    with pytest.raises(ts.InputError, match="cannot be learnt"):
        ts.fit_gaussian_lda(ts.Corpus.from_tokens([["yes"], ["no"], ["yes"]]), topics=2)


def test_hdp_says_when_it_is_truncated():
    with pytest.warns(UserWarning, match="max_topics=4"):
        assert ts.fit_hdp(planted(10)[0], max_topics=4, sweeps=200).settings["truncated"]


def test_ctm_recovers_the_signs_of_correlations():
    truth = np.kron(np.eye(2), np.full((3, 3), 0.7)) + 0.3 * np.eye(6)
    theta = softmax(np.random.default_rng(0).multivariate_normal(np.zeros(6), 2 * truth, 600), axis=1)
    corpus, phi = planted(6, theta=theta, length=120)
    model = ts.fit_ctm(corpus, topics=6)
    order = match(phi, model.topic_word)[0]
    np.testing.assert_array_equal(model.details["correlation"][np.ix_(order, order)] > 0, truth > 0)


@pytest.mark.parametrize("scale", [1, 0.001])
def test_gaussian_lda_recovers_the_means_from_a_vector_file(scale, tmp_path):
    random = np.random.default_rng(0)
    means = random.normal(0, 2, (4, 6)) * scale
    vectors = {f"{k}-{w}": means[k] + random.normal(0, 0.5 * scale, 6) for k in range(4) for w in range(150)}
    (tmp_path / "glove.txt").write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in vectors.items()))
    documents = [[f"{d % 4}-{w}" for w in random.integers(150, size=30)] + ["vectorless"] for d in range(100)]
    corpus = ts.Corpus.from_tokens(documents)
    model = ts.fit_gaussian_lda(corpus, topics=4, sweeps=20, vectors=tmp_path / "glove.txt")
    order = match(means, model.details["means"])[0]
    np.testing.assert_allclose(model.details["means"][order], means, atol=0.2 * scale)
    np.testing.assert_array_equal(model.infer(corpus).argmax(axis=1), np.tile(order, 25))


@pytest.mark.parametrize("memory", [True, False])
def test_doc2vec_places_a_document_near_its_class(memory):
    corpus, _ = planted(3, documents=150, mixing=0.02, words=2000, length=150)
    weights = fit_doc2vec(corpus, memory=memory, seed=0, window=2, alpha=0.1, epochs=20)
    encode = doc2vec_encoder(corpus, weights)
    nearest = (encode(corpus) @ weights["documents"].T).argmax(axis=1)
    assert (corpus.labels.to_numpy()[nearest] == corpus.labels.to_numpy()).mean() > 0.9
    np.testing.assert_array_equal(encode(corpus.subset([7])), encode(corpus)[[7]])


def test_a_gensim_model_keeps_its_topics_and_small_shares():
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel

    corpus, _ = planted(3, documents=80)
    dictionary = Dictionary(corpus.tokens.as_lists())
    vocabulary = [dictionary[n] for n in range(len(dictionary))]
    theirs = LdaModel(bags(corpus, vocabulary), 3, dictionary, passes=5, random_state=0)
    ours = ts.from_gensim(theirs, corpus)
    np.testing.assert_allclose(ours.topic_word, theirs.get_topics(), rtol=1e-3)
    assert ours.top_words(3)[1] == [word for word, _ in theirs.show_topic(1, 3)]
    gamma = theirs.inference(bags(corpus, vocabulary))[0]
    np.testing.assert_allclose(ours.doc_topic, gamma / gamma.sum(axis=1, keepdims=True), atol=1e-5)


def test_a_state_file_from_mallet_gives_mallets_own_results(tmp_path):
    # MALLET 2.0.8 wrote these three files from invented documents, the second of them empty.
    files = Path(__file__).parent / "files"
    model = ts.read_mallet_state(files / "mallet-state.gz")
    shares = np.loadtxt(files / "mallet-doc-topics.txt", usecols=range(2, 5))
    shares[1] = 1 / 3  # MALLET reports two tokens that the empty document does not have
    np.testing.assert_allclose(model.doc_topic, shares, rtol=1e-12)
    for line in (files / "mallet-word-counts.txt").read_text("utf-8").splitlines():
        _, word, *counts = line.split()
        ours = model.word_weights[:, [model.vocabulary.index(word)]].tocoo()
        assert Counter(counts) == Counter(f"{k}:{n}" for k, n in zip(ours.row, ours.data, strict=True))
    ts.write_mallet_files(model, tmp_path)
    np.testing.assert_allclose(
        np.loadtxt(tmp_path / "doc-topics.txt", usecols=range(2, 5)), shares, rtol=1e-12
    )
    assert (tmp_path / "topic-keys.txt").read_text("utf-8").splitlines()[2].split("\t")[
        2
    ].split() == model.top_words(20)[2]
    (tmp_path / "bad.gz").write_bytes(gzip.compress(b"something else"))
    with pytest.raises(ts.InputError, match="not a MALLET state"):
        ts.read_mallet_state(tmp_path / "bad.gz")


def test_a_uniform_model_has_perplexity_v():
    corpus, _ = planted(3)
    model = ts.fit_lda(corpus, topics=3, sweeps=2)
    uniform = replace(model, word_weights=sparse.csr_array(model.word_weights.shape))
    assert ts.perplexity(uniform, corpus) == pytest.approx(len(corpus.vocabulary))
