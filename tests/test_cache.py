import errno
import os
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import pytest
from threadpoolctl import threadpool_info

import topicstudy as ts
from planted import as_text, planted
from topicstudy import keys
from topicstudy.models import embeddings
from topicstudy.models.clusters import fit_umap
from topicstudy.parallel import run_tasks
from topicstudy.review.sheets import blank_sheet
from topicstudy.storage import write_csv

CORPUS, _ = planted(4, documents=60)


def study_in(root, **settings):
    return ts.Study({"study": "s"} | settings, root=root)


def lda_grid(study, corpus, counts, seeds, **sampler):
    return study.lda(corpus, [(count, seed) for count in counts for seed in range(seeds)], **sampler)


def grid(study, sweeps=20):
    return [model.fingerprint for model in lda_grid(study, CORPUS, [3, 70], 3, sweeps=sweeps)]


def entries(root):
    return {path: path.stat().st_mtime_ns for path in root.glob("data/cache/lda/[!.]*.zip")}


@pytest.fixture(scope="module")
def expected():
    return [model.fingerprint for model in ts.fit_lda_grid(CORPUS, topics=[3, 70], seeds=range(3), sweeps=20)]


def test_only_damaged_entries_are_refitted(tmp_path, expected):
    study = study_in(tmp_path)
    grid(study)
    before = entries(tmp_path)
    truncated, flipped, *intact = before
    truncated.write_bytes(truncated.read_bytes()[:-40])
    flipped.write_bytes((data := flipped.read_bytes())[:900] + bytes(200) + data[1100:])
    assert grid(study) == expected
    assert [path for path, stamp in entries(tmp_path).items() if stamp == before[path]] == intact


def test_a_full_disk_leaves_no_entry(tmp_path, monkeypatch, expected):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(zipfile.ZipFile, "_write_end_record", full)
        grid(study_in(tmp_path))
    assert list(tmp_path.glob("data/cache/lda/*")) == []
    assert grid(study_in(tmp_path)) == expected


def test_two_runs_share_a_cache(tmp_path, expected):
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(grid, [study_in(tmp_path, study=name) for name in "ab"])) == [expected] * 2


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes(tmp_path, how):
    code = (
        "import test_cache as t, sys; t.lda_grid(t.study_in(sys.argv[1], jobs=2), t.CORPUS, [70],"
        " 10**4, sweeps=300)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code, tmp_path], cwd=os.path.dirname(__file__), stderr=subprocess.DEVNULL
    ) as run:
        while len(entries(tmp_path)) < 3 and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(getattr(signal, how))
        assert run.wait(60) != 0
    finished = entries(tmp_path)
    models = lda_grid(study_in(tmp_path), CORPUS, [70], len(finished) + 2, sweeps=300)
    assert finished.items() < entries(tmp_path).items()
    assert models[0].fingerprint == ts.fit_lda(CORPUS, topics=70, sweeps=300).fingerprint


def test_editing_a_stop_list_or_a_text_is_noticed(tmp_path):
    study, texts = study_in(tmp_path), as_text(CORPUS)

    def vocabulary(stop_word, extra):
        (tmp_path / "stop.txt").write_text(stop_word)
        pd.DataFrame({"text": [*texts, f"apple {extra}"]}).to_csv(tmp_path / "t.csv", index=False)
        (model,) = lda_grid(
            study, study.corpus("t.csv", "en", {"extra_stop_words": "stop.txt"}), [1], 1, sweeps=1
        )
        return {"apple", "pear", "plum"} & set(model.top_words(1000)[0])

    assert [vocabulary("", "pear"), vocabulary("apple", "pear"), vocabulary("apple", "plum")] == [
        {"apple", "pear"},
        {"pear"},
        {"plum"},
    ]


def test_naming_a_topic_recomputes_no_model(tmp_path):
    study = study_in(tmp_path)
    (model,) = lda_grid(study, CORPUS, [3], 1, sweeps=20)
    before = entries(tmp_path)
    for name in ("Weather", "Climate"):
        write_csv(study.sheets / "a.csv", blank_sheet(model).query("topic == 1").assign(name=name, coder="A"))
        assert study.names(*lda_grid(study, CORPUS, [3], 1, sweeps=20))[1] == name
    assert entries(tmp_path) == before


def test_a_key_follows_the_code_and_the_libraries_behind_a_function(monkeypatch):
    def keys_now():
        keys._stamp.cache_clear()
        return [keys.key_of(function) for function in (fit_umap, ts.fit_hdp, ts.dbcv)]

    before, source, version = keys_now(), keys._source, keys.library_version
    with monkeypatch.context() as patch:
        patch.setattr(keys, "library_version", lambda name: "99" if name == "umap" else version(name))
        assert np.equal(keys_now(), before).tolist() == [False, True, True]
    with monkeypatch.context() as patch:
        patch.setattr(keys, "_source", lambda name: ("new", []) if name.endswith("simd") else source(name))
        assert np.equal(keys_now(), before).tolist() == [True, False, True]
    assert keys_now() == before


def test_what_is_made_from_a_model_is_made_again_with_it(tmp_path):
    study, models = study_in(tmp_path), [ts.fit_lda(CORPUS, topics=3, sweeps=sweeps) for sweeps in (1, 20)]
    assert [study.cached(ts.perplexity, model, CORPUS) for model in models] == [
        ts.perplexity(model, CORPUS) for model in models
    ]


def test_cached_vectors_need_no_embedding_model(tmp_path, monkeypatch):
    def missing():
        raise ts.Skip("no model")

    study = study_in(tmp_path)
    monkeypatch.setattr(embeddings, "embed", lambda texts, model: np.ones((len(texts), 2)))
    monkeypatch.setattr(study, "embedding_model", lambda: "here")
    study.embed(["a"])
    monkeypatch.setattr(study, "embedding_model", missing)
    assert study.embed(["a"]).tolist() == [[1, 1]]
    with pytest.raises(ts.Skip):
        study.embed(["b"])


def test_dask_gives_the_same_models_when_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    options = {"topics": [3, 70], "seeds": range(12), "sweeps": 400}
    local = [model.fingerprint for model in ts.fit_lda_grid(CORPUS, **options)]
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        victim = min(client.run(os.getpid).values())
        study = study_in(tmp_path, jobs=cluster.scheduler_address)
        running = pool.submit(lda_grid, study, CORPUS, options["topics"], 12, sweeps=400)
        while not entries(tmp_path) and not running.done():
            time.sleep(0.01)
        psutil.Process(victim).kill()
        assert len(entries(tmp_path)) < 24
        assert [model.fingerprint for model in running.result(300)] == local
        core = ts.fit_core_topics(CORPUS, jobs=cluster.scheduler_address)
    assert core.fingerprint == ts.fit_core_topics(CORPUS).fingerprint


@pytest.mark.parametrize("jobs", [1, 2])
def test_linear_algebra_has_one_thread_in_every_task(jobs):
    """With more, its last digits would depend on the number of jobs."""

    def threads(*_):
        return {library["num_threads"] for library in threadpool_info()}

    before = threads()
    assert dict(run_tasks(threads, None, [0, 1], jobs=jobs, description="")) == {0: {1}, 1: {1}}
    assert threads() == before
