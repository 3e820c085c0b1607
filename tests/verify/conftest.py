import pytest


@pytest.fixture(scope="session")
def entailment_model(tmp_path_factory):
    """A folder with a tiny model of random weights."""
    import torch
    import transformers

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("entailment")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ada", "is", "a", "the", "painter", "x"]
    (folder / "vocab.txt").write_text("\n".join(words))
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        max_position_embeddings=64,
        initializer_range=0.5,
        id2label={0: "NEUTRAL", 1: "ENTAILMENT"},
    )
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    return folder
