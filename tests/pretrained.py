"""Tiny random checkpoints with each kind of tokeniser, so that no test downloads."""

import string

import torch
import transformers as hub
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

LETTERS = string.ascii_lowercase + string.digits + ".,;:()-"
WORDS = ["born", "is", "from", "name", "birth", "date", "place", "poet"]


def _t5():
    pieces = ["<pad>", "</s>", "<unk>", "▁", *LETTERS, *(f"▁{word}" for word in WORDS)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=2))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", None, [("</s>", 1)])
    tokenizer.add_special_tokens(pieces[:3])
    config = hub.T5Config(
        vocab_size=len(pieces) + 2, d_model=16, d_kv=8, d_ff=32, num_layers=2, num_heads=2,
        decoder_start_token_id=0, tie_word_embeddings=False,
    )  # fmt: skip
    model = hub.T5ForConditionalGeneration(config)
    # As in T5 1.1 and Flan-T5, the output layer is its own.
    model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight) / 4)
    return model, tokenizer


def _bart():
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.add_special_tokens(pieces[:4])
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
    both = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()}
    config = hub.BartConfig(
        vocab_size=len(pieces), d_model=16, max_position_embeddings=200, init_std=0.3, **both
    )
    return hub.BartForConditionalGeneration(config), tokenizer


def _bert():
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *LETTERS, *(f"##{c}" for c in LETTERS), *WORDS]
    ids = {piece: i for i, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.add_special_tokens(pieces[:4])
    config = hub.BertConfig(
        vocab_size=len(pieces), hidden_size=16, num_hidden_layers=2, num_attention_heads=2,
        intermediate_size=32, max_position_embeddings=160, initializer_range=0.3,
    )  # fmt: skip
    return hub.BertForPreTraining(config), tokenizer


def write_language_model(folder):
    """A Llama that reads bytes, with a chat template."""
    hub.logging.disable_progress_bar()
    pieces = ["<|start|>", "<|end|>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    turn = "<|start|>{{ m.role }}\n{{ m.content }}<|end|>"
    template = "{% for m in messages %}" + turn + "{% endfor %}<|start|>assistant\n"
    hub.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token=pieces[0], eos_token=pieces[1], chat_template=template
    ).save_pretrained(folder)
    config = hub.LlamaConfig(
        vocab_size=len(pieces), hidden_size=32, intermediate_size=64, num_hidden_layers=2,
        num_attention_heads=4, num_key_value_heads=2, initializer_range=0.3,
    )  # fmt: skip
    torch.manual_seed(0)
    hub.LlamaForCausalLM(config).save_pretrained(folder)
    return folder


def write_checkpoints(folder):
    hub.logging.disable_progress_bar()
    for name, make in {"t5": _t5, "bart": _bart, "bert": _bert}.items():
        torch.manual_seed(0)
        model, tokenizer = make()
        model.save_pretrained(folder / name)
        hub.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder / name)
    # ByT5 has no vocabulary file.
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 2, "num_heads": 2}
    config = hub.T5Config(vocab_size=384, decoder_start_token_id=0, **sizes)
    hub.T5ForConditionalGeneration(config).save_pretrained(folder / "byt5")
    hub.ByT5Tokenizer().save_pretrained(folder / "byt5")
    return folder
