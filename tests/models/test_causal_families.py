"""Each language model is run as transformers runs it, or is refused."""

import shutil

import pytest
import torch
import transformers as hub
from tokenizers import Tokenizer, models, pre_tokenizers

from cdec import CdecError
from cdec.models import int8
from cdec.models.causal.chat import Chat
from cdec.models.causal.families import FAMILIES
from cdec.models.causal.model import LanguageModel

CPU = torch.device("cpu")
SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4}
SIZES = SMALL | {
    "vocab_size": 258, "num_hidden_layers": 4, "num_key_value_heads": 2, "head_dim": 8,
    "initializer_range": 0.3, "pad_token_id": 0, "moe_intermediate_size": 16,
    "shared_expert_intermediate_size": 16, "num_experts": 4, "num_local_experts": 4,
    "num_experts_per_tok": 2,
}  # fmt: skip
LONGROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [9.0] * 4}
PREFIX, ANSWERS = list(range(20, 30)), ["red oak", "rose"]


@pytest.fixture
def folder(language_model, tmp_path):
    return shutil.copytree(language_model, tmp_path / "model")


def configured(family, **settings):
    if family == "gemma3":  # it holds an image encoder too
        vision = SMALL | {"num_hidden_layers": 1, "image_size": 28, "patch_size": 14}
        return hub.Gemma3Config(text_config=SIZES, vision_config=vision, mm_tokens_per_image=4)
    return hub.AutoConfig.for_model(family, **SIZES, **settings)


def saved(folder, config):
    torch.manual_seed(0)
    stock = hub.AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()
    stock.save_pretrained(folder)
    return stock


@torch.no_grad()
def assert_scores_agree(model, stock):
    expected = []
    for answer in map(model.encode, ANSWERS):
        ids = torch.tensor([PREFIX + model.encode("is ") + answer])
        logs = stock(ids[:, :-1]).logits[0, -len(answer) :].log_softmax(-1)
        expected.append(logs[range(len(answer)), answer].sum().item())
    assert model.prefix(PREFIX).score("is ", ANSWERS) == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_scores_as_in_transformers(folder, family):
    stock = saved(folder, configured(family))
    assert_scores_agree(LanguageModel(str(folder), CPU, "fp32"), stock)


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("mistral", {"sliding_window": 19}),
        ("gemma3_text", {"sliding_window": 19, "final_logit_softcapping": 2.0}),
        ("qwen2", {"sliding_window": 19, "use_sliding_window": True, "max_window_layers": 1}),
        ("phi3", {"original_max_position_embeddings": 19, "rope_parameters": LONGROPE}),
    ],
)
def test_a_model_runs_only_as_far_as_it_is_exact(folder, family, settings):
    stock = saved(folder, configured(family, **settings))
    model = LanguageModel(str(folder), CPU, "fp32")
    assert_scores_agree(model, stock)  # on 19 tokens
    with pytest.raises(CdecError, match=r"at most 19 tokens.*--endpoint"):
        model.prefix(PREFIX).score("was ", ANSWERS)


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("gemma2", {}),  # soft-capping
        ("gemma3_text", {"attn_logit_softcapping": 50.0}),
        ("gpt_oss", {}),  # attention sinks
        ("mpt", {}),  # ALiBi
        ("lfm2", {}),  # convolutions between its layers of attention
        ("mamba", {}),
        ("llama", {"quantization_config": {"quant_method": "awq"}}),
    ],
)
def test_any_other_is_refused_before_its_weights_are_fetched(tmp_path, family, settings):
    configured(family, **settings).save_pretrained(tmp_path)
    with pytest.raises(CdecError, match=r"cdec does not run.*--endpoint"):
        LanguageModel(str(tmp_path), CPU)


@pytest.mark.parametrize("stops", [70, [70, 71]])
def test_the_stop_tokens_of_the_generation_config_end_a_text(folder, stops):
    assert 70 not in LanguageModel(str(folder), CPU, "fp32").ends
    hub.GenerationConfig(eos_token_id=stops).save_pretrained(folder)
    assert {1, 70} <= LanguageModel(str(folder), CPU, "fp32").ends


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_a_gpu_gets_the_checkpoints_own_precision(folder, dtype):
    hub.AutoModelForCausalLM.from_pretrained(folder).to(dtype).save_pretrained(folder / "cast")
    shutil.copytree(folder / "cast", folder, dirs_exist_ok=True)
    assert LanguageModel(str(folder), torch.device("meta")).network.dtype == dtype


@pytest.mark.parametrize("precision", ["fp32", *["int8"] * int8.runs_on(CPU)])
def test_nan_is_an_error(language_model, precision):
    model = LanguageModel(str(language_model), CPU, precision)
    model.network.model.layers[0].input_layernorm.weight.data[3] = torch.nan
    with pytest.raises(CdecError, match="not finite"):
        model.prefix(PREFIX)


MESSAGES = [
    {"role": "system", "content": "be brief"},
    {"role": "user", "content": "a lamp"},
    {"role": "assistant", "content": "it glows"},
]
TURN = "{{ m.role }}:{{ m.content }}</s>"
SYSTEM_LAST = """{% for m in messages[1:] %}<s>{% if loop.last %}{{ messages[0].content }}
{% endif %}{{ m.content }}</s>{% endfor %}"""


def tokeniser(template):
    """Like SentencePiece, it puts a space before whatever it is given."""
    letters = ["<s>", "</s>", "▁", "\n", ":", *"abcdefghijklmnopqrstuvwxyz"]
    inner = Tokenizer(models.Unigram([(letter, -1.0) for letter in letters]))
    inner.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    return hub.PreTrainedTokenizerFast(
        tokenizer_object=inner, bos_token="<s>", eos_token="</s>", chat_template=template
    )


@pytest.mark.parametrize(
    "template",
    [
        "{% for m in messages %}" + TURN + "{% endfor %}",
        "{% for m in messages[1:] + messages[:1] %}" + TURN + "{% endfor %}",
        "{% for m in messages %}{{ m.content }}\n{% endfor %}",
        SYSTEM_LAST,
    ],
)
def test_a_prompt_has_the_tokens_that_transformers_gives_it(template):
    theirs = tokeniser(template)
    chat = Chat("model", theirs, MESSAGES)
    expected = theirs.apply_chat_template([*MESSAGES, {"role": "user", "content": "a jug"}])
    assert chat.opening + chat.rest("a jug") == expected["input_ids"]


@pytest.mark.parametrize(
    ("template", "why"),
    [
        ("{{ raise_exception('System role not supported') }}", "System role not supported"),
        ("{% for m in messages[1:] %}" + TURN + "{% endfor %}", "drops or changes a message"),
    ],
)
def test_a_template_that_cannot_hold_the_prompt_is_refused(template, why):
    with pytest.raises(CdecError, match=f"{why}.*--endpoint"):
        Chat("model", tokeniser(template), MESSAGES)
