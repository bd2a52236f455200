"""Intrusion tests: that they give nothing away, and are scored rightly."""

import itertools
import json
import re
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

import topicstudy as ts
from coders import HOSTILE, by_hand, codes_in, export, import_file
from topicstudy.models.clusters import cluster_model
from topicstudy.review import sheets
from topicstudy.review.intrusion import PASSAGES, WORDS, intrusion_test
from topicstudy.review.precision import differences, precision, read_answers

THEMES, THEME_WORDS = 14, 80


@cache
def study():
    """Two runs and a clustering of themes whose sizes and spellings differ, and each word's theme."""
    random = np.random.default_rng(0)
    theme_of = {}
    for theme in np.repeat(range(THEMES), THEME_WORDS):
        letters = random.choice(list("abcdefghijklmnop"), random.integers(5, 8 + theme // 2))
        theme_of["".join(letters) + random.choice(["", "_x", "ä"], p=[0.8, 0.1, 0.1])] = theme
    words = np.reshape(list(theme_of), (THEMES, THEME_WORDS))
    zipf = 1 / np.arange(2, THEME_WORDS + 2)
    sizes = np.linspace(1, 4, THEMES)
    mixes = [random.choice(THEMES, 3, replace=False, p=sizes / sizes.sum()) for _ in range(500)]
    corpus = ts.Corpus.from_tokens(
        words[np.repeat(mix, [40, 14, 6]), random.choice(THEME_WORDS, 60, p=zipf / zipf.sum())]
        for mix in mixes
    )
    labels = np.where(np.arange(500) % 5, [mix[0] for mix in mixes], -1)
    runs = [ts.fit_lda(corpus, topics=THEMES, sweeps=100, seed=seed) for seed in (0, 1)]
    return [*runs, cluster_model(corpus, labels)], corpus, theme_of


@cache
def many_tests():
    return [intrusion_test(*study()[:2], seed=seed) for seed in range(25)]


def page_data(test):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', test.html())[1])


def hand_in(folder, test, coder, choices):
    test.keep_key(folder)
    sheet = pd.DataFrame(page_data(test)["sheet"]).assign(choice=choices, coder=coder)
    sheet.to_csv(folder / f"{coder} {test.name}.csv", index=False)


def test_a_reader_who_knows_the_themes_finds_the_strangers_of_every_kind_of_model():
    theme_of, found = study()[2], []
    for question in itertools.chain(*(test.questions for test in many_tests()[:5])):
        if question.task == WORDS:
            themes = Counter(theme_of[word] for word in question.options)
            choice = min(question.options, key=lambda word: themes[theme_of[word]])
        else:
            themes = Counter(theme_of[word] for word in question.passage.split())
            choice = min(question.options, key=lambda label: themes[theme_of[label.split(", ")[0]]])
        found.append((question.task, question.model, len(question.options), choice == question.stranger))
    shares = pd.DataFrame(found).groupby([0, 1, 2])[3].agg(["mean", "size"])
    assert shares["size"].tolist() == [5 * 15] * 3 + [5 * THEMES] * 3
    assert shares["mean"].min() > 0.85


@pytest.mark.parametrize("task", [WORDS, PASSAGES])
def test_no_rank_in_position_frequency_spelling_or_repetition_marks_the_stranger(task):
    frequency, ranks = study()[1].frequencies.to_dict(), []
    for test in many_tests():
        lists = [
            q.options if q.task == WORDS else label.split(", ") for q in test.questions for label in q.options
        ]
        together = Counter(pair for words in lists for pair in itertools.permutations(words, 2))
        repeats = Counter(option for question in test.questions for option in question.options)
        for question in (q for q in test.questions if q.task == task):
            signs = [
                (
                    place,
                    sum(frequency[word] for word in option.split(", ")),
                    len(option),
                    ord(option[0]),
                    option.count("_"),
                    option.count("ä"),
                    repeats[option],
                    sum(together[option, other] for other in question.options),
                )
                for place, option in enumerate(question.options)
            ]
            # Ties are broken at random, as a guesser would break them.
            signs = signs + np.random.default_rng(len(ranks)).random(np.shape(signs)) / 2
            ranks.append((signs < signs[question.options.index(question.stranger)]).sum(axis=0))
    for sign, own in enumerate(np.transpose(ranks)):
        shares = np.bincount(own) / len(own)
        # The three models have the same topics and share strangers, so up to three questions are one trial.
        chance, trials = 1 / len(shares), len(own) / (3 if task == WORDS else 1)
        assert shares.max() < chance + 3.5 * np.sqrt(chance * (1 - chance) / trials), (sign, shares)


def test_the_source_has_no_answer_model_or_score():
    models, test = study()[0], many_tests()[0]
    data = page_data(test)
    other_answers = replace(
        test, questions=[replace(q, stranger="", topic=0, model="", model_name="") for q in test.questions]
    )
    assert other_answers.html().replace(other_answers.name, test.name) == test.html()
    assert not any(word in test.html() for model in models for word in (model.kind, model.fingerprint[:6]))
    asked = {
        word for question in data["questions"] if not question["passage"] for word in question["options"]
    }
    labels = [
        label.split(", ")
        for question in data["questions"]
        if question["passage"]
        for label in question["options"]
    ]
    assert {len(label) for label in labels} == {8}
    assert not asked.intersection(itertools.chain(*labels))
    assert sum(a.model != b.model for a, b in itertools.pairwise(test.questions)) > len(test.questions) / 2


def test_passages_are_each_models_own_and_come_once_from_what_all_models_cover():
    models, corpus, _ = study()
    turned = ts.Corpus.from_tokens(text.split() for text in corpus.texts[::-1])
    questions = [q for q in intrusion_test(models, turned).questions if q.passage]
    rows = [corpus.texts.index(question.passage) for question in questions]
    assert len(set(rows)) == len(rows) == 45
    assert all(row % 5 for row in rows)  # the others are the clustering's outliers
    theta = {sheets.model_id(model): model.doc_topic for model in models}
    assert all(
        theta[q.model][row, q.topic] == theta[q.model][row].max()
        for q, row in zip(questions, rows, strict=True)
    )


def test_the_seed_decides_the_test_and_without_texts_only_words_are_asked():
    models, corpus, _ = study()
    assert intrusion_test(models[::-1], corpus) == many_tests()[0] != many_tests()[1]
    private = intrusion_test(models, corpus, include_texts=False, topics=4)
    assert [(q.task, q.passage) for q in private.questions] == [(WORDS, "")] * 12
    elsewhere = intrusion_test(models, ts.Corpus.from_tokens([["other", "texts"]]))
    assert {question.task for question in elsewhere.questions} == {WORDS}


@pytest.mark.parametrize("counts", [[[1] * 12], [[1] * 3 + [0] * 9, [0] * 9 + [1] * 3], [[1] * 12] * 5])
def test_a_model_without_strangers_gives_no_questions(counts):
    model, corpus = by_hand(counts, list("abcdefghijkl"))
    assert intrusion_test([model], corpus).questions == []


def test_perfect_and_random_answers_give_all_and_chance(tmp_path):
    random, test = np.random.default_rng(0), many_tests()[0]
    hand_in(tmp_path / "perfect", test, "one", [q.stranger for q in test.questions])
    for coder in range(12):
        hand_in(tmp_path / "random", test, coder, [random.choice(q.options) for q in test.questions])
        hand_in(
            tmp_path / "in turn", test, coder, [q.options[coder % len(q.options)] for q in test.questions]
        )
    perfect, guessed, in_turn = (
        precision(read_answers(tmp_path / name)) for name in ("perfect", "random", "in turn")
    )
    assert (perfect["precision"] == 1).all()
    assert perfect["above_chance"].all()
    assert in_turn["precision"].tolist() == pytest.approx([1 / 6] * 3 + [1 / 4] * 3)
    error = np.sqrt(guessed["chance"] * (1 - guessed["chance"]) / guessed["answers"])
    assert ((guessed["precision"] - guessed["chance"]).abs() < 3 * error).all()
    assert not guessed["above_chance"].any()
    by_topic = precision(read_answers(tmp_path / "perfect"), by_topic=True)
    assert (by_topic["task"] == WORDS).sum() == 3 * THEMES


def answers_like(correct, model="m"):
    """correct: (questions, coders)."""
    table = (
        pd.DataFrame(correct)
        .rename_axis(index="question", columns="coder")
        .stack()
        .reset_index(name="correct")
    )
    return table.assign(test="t", task=WORDS, model=model, model_name=model, chance=1 / 6)


@pytest.mark.parametrize("spread", [0.5, 20])
def test_the_interval_covers_though_coders_miss_the_same_questions(spread):
    random, covered = np.random.default_rng(0), 0
    for _ in range(200):
        ease = random.beta(3 * spread, spread, (20, 1))
        (score,) = precision(answers_like(random.random((20, 4)) < ease)).itertuples()
        covered += score.low <= 0.75 <= score.high
    assert 0.92 <= covered / 200 < 0.995


def test_intervals_match_newcombes_worked_example():
    first, second = np.arange(70) < 56, np.arange(80) < 48
    scores = precision(pd.concat([answers_like(second[:, None], "b"), answers_like(first[:, None], "a")]))
    (gap,) = differences(scores).itertuples()
    assert (gap.model_name, gap.difference) == ("a", pytest.approx(0.2))
    assert (gap.low, gap.high) == pytest.approx(confint_proportions_2indep(56, 70, 48, 80, method="newcomb"))


def test_answers_that_do_not_fit_their_test_are_refused(tmp_path):
    test = many_tests()[0]
    hand_in(tmp_path, test, "one", sorted(question.stranger for question in test.questions))
    assert codes_in(tmp_path, *study()[0]).empty
    with pytest.raises(ts.InputError, match=r"row \d+: .* is not an option"):
        read_answers(tmp_path)
    next(tmp_path.glob("keys/*")).unlink()
    with pytest.raises(ts.InputError, match="another test"):
        read_answers(tmp_path)


def test_the_page_keeps_exports_and_imports_its_answers(page, tmp_path):
    test = intrusion_test(*study()[:2], topics=1, passages=1)
    hostile = replace(test.questions[3], passage=HOSTILE[0], options=HOSTILE, stranger=HOSTILE[1])
    test = replace(test, questions=[*test.questions[:3], hostile, *test.questions[4:]])
    test.keep_key(tmp_path)
    (tmp_path / "test.html").write_text(test.html(), "utf-8")
    page.goto((tmp_path / "test.html").as_uri())
    for question in test.questions:
        assert page.locator("#options :checked, img").count() == 0
        page.keyboard.type(f"1{question.options.index(question.stranger) + 1}")
        page.reload()
        assert page.text_content("#passage") == question.passage
        assert page.inner_text("#options label:has(:checked)").endswith(question.stranger)
        page.keyboard.press("Enter")
    assert "Nothing is missing" in page.inner_text("#end")
    page.fill("#coder", "one")
    path = export(page, tmp_path)
    assert read_answers(tmp_path)["correct"].tolist() == [True] * 6
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#clear")
    (tmp_path / "other.txt").write_bytes(path.read_bytes().replace(test.name.encode(), b"t0"))
    assert import_file(page, tmp_path / "other.txt").startswith("Nothing")
    import_file(page, path)
    assert page.inner_text("#done") == "6 of 6 answered"


@pytest.mark.parametrize("seed", range(12))
def test_small_and_odd_studies_give_well_formed_questions(seed):
    random = np.random.default_rng(seed)
    whole = study()[1]
    corpus = whole.subset(np.arange(random.choice([5, 12, 40])))
    labels = np.unique(random.integers(random.choice([2, 5, 9]), size=len(corpus)), return_inverse=True)[1]
    run = ts.fit_lda(corpus, topics=int(random.integers(1, 9)), sweeps=5)
    models = [run, cluster_model(corpus, labels - (seed % 2 if labels.any() else 0))]
    present = corpus.subset(np.arange(random.choice([1, len(corpus)])))
    test = intrusion_test(models, present, topics=int(random.choice([0, 1, 50])), seed=seed)
    for question in test.questions:
        assert len(set(question.options)) == (4 if question.passage else 6)
        assert question.stranger in question.options
    assert len({q.passage for q in test.questions if q.passage}) == sum(
        bool(q.passage) for q in test.questions
    )
