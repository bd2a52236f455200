"""Embedding models of other kinds than the default, built here from a few words and random weights."""

import numpy as np
import pytest

import topicstudy as ts
from topicstudy.models.embeddings import cut_into_pieces, load_encoder

library = pytest.importorskip("sentence_transformers", reason="needs the embeddings extra")

WORDS = ["[PAD]", "[UNK]", "ask", "tell", "me", "rain", "sun", "snow"]


def tokenizer():
    from tokenizers import Tokenizer, models, pre_tokenizers

    made = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, unk_token="[UNK]"))
    made.pre_tokenizer = pre_tokenizers.Whitespace()
    return made


def transformer(folder, **options):
    import torch
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(WORDS), **sizes)).save_pretrained(folder / "bert")
    PreTrainedTokenizerFast(tokenizer_object=tokenizer(), pad_token="[PAD]").save_pretrained(folder / "bert")
    modules = [
        library.models.Transformer(str(folder / "bert"), max_seq_length=16),
        library.models.Pooling(16),
    ]
    library.SentenceTransformer(modules=modules, **options).save(
        str(folder / "model"), create_model_card=False
    )
    return folder / "model"


@pytest.mark.parametrize(
    ("prompts", "default"),
    [({"document": "tell me "}, None), ({"passage": "tell me "}, None), ({"any": "tell me "}, "any")],
)
def test_questions_and_documents_get_the_models_own_prompts(prompts, default, tmp_path):
    bare = transformer(tmp_path / "bare")
    asked, told, plain = ts.embed(["ask rain", "tell me rain", "rain"], model=bare)
    model = transformer(tmp_path, prompts=prompts | {"query": "ask "}, default_prompt_name=default)
    np.testing.assert_allclose(ts.embed(["rain"], model=model, role="query")[0], asked, atol=0.02)
    np.testing.assert_allclose(ts.embed(["rain"], model=model)[0], told, atol=0.02)
    assert min(np.abs(asked - plain).max(), np.abs(told - plain).max(), np.abs(asked - told).max()) > 0.05


def test_pieces_leave_room_for_a_long_prompt(tmp_path):
    encoder = load_encoder(transformer(tmp_path, prompts={"document": "tell me " * 4}))
    assert max(len(piece.split()) for _, piece, _ in cut_into_pieces(["rain sun " * 30], encoder)) <= 16 - 8


def test_a_static_model_averages_a_whole_text_of_any_length(tmp_path):
    weights = np.random.default_rng(0).normal(size=(len(WORDS), 8)).astype(np.float32)
    static = library.models.StaticEmbedding(tokenizer(), embedding_weights=weights)
    library.SentenceTransformer(modules=[static]).save(str(tmp_path), create_model_card=False)
    long, empty = ts.embed(["rain " * 3000 + "sun " * 1000, ""], model=tmp_path)
    expected = 3 * weights[WORDS.index("rain")] + weights[WORDS.index("sun")]
    np.testing.assert_allclose(long, expected / np.linalg.norm(expected), atol=1e-3)
    assert not empty.any()


def test_the_device_can_be_chosen_and_a_wrong_one_is_named(tmp_path, monkeypatch):
    model = transformer(tmp_path)
    monkeypatch.setenv("TOPICSTUDY_DEVICE", "abacus")
    with pytest.raises(ts.InputError, match="TOPICSTUDY_DEVICE is 'abacus'"):
        load_encoder(model)
    monkeypatch.setenv("TOPICSTUDY_DEVICE", "cpu")
    assert load_encoder(model).device.type == "cpu"
