"""The language models that `TokenTree` runs exactly as transformers does, and how far.

The tree has plain softmax attention over all of a token's ancestors. It has no soft-capping, no
attention sinks, no ALiBi and no recurrent state, and a model that needs one would still write
fluent text, only not its own. So a family is listed here only if the tests compare the two.
"""

from typing import Any

from cdec.errors import CdecError

FAMILIES = (
    "cohere", "cohere2", "exaone4", "gemma", "gemma3", "gemma3_text", "glm4", "gpt2", "gpt_neox",
    "granite", "granitemoe", "llama", "ministral", "mistral", "mixtral", "olmo", "olmo2", "olmo3",
    "olmoe", "opt", "phi", "phi3", "qwen2", "qwen2_moe", "qwen3", "qwen3_moe", "smollm3",
    "stablelm", "starcoder2",
)  # fmt: skip
_INEXACT_SETTINGS = ("attn_logit_softcapping", "use_bidirectional_attention")


def refusal(name: str, why: str) -> CdecError:
    return CdecError(f"{name}: {why}; run it in a server such as llama.cpp, and give --endpoint")


def check_family(name: str, config: Any) -> None:
    if config.is_encoder_decoder:
        raise CdecError(
            f"{name}: is an encoder-decoder; give a causal language model, or train this one "
            "with cdec-train --arch seq2seq"
        )
    if config.model_type not in FAMILIES:
        raise refusal(name, f"is a {config.model_type} model, which cdec does not run")
    if getattr(config, "quantization_config", None):
        raise refusal(name, "has quantised weights, which cdec does not run")
    for setting in _INEXACT_SETTINGS:
        if getattr(config.get_text_config(), setting, None):
            raise refusal(name, f"sets {setting}, which cdec does not run")


def exact_context(config: Any) -> int:
    """Return how many tokens the tree may read in a row.

    Within a sliding window, every token sees all before it. LongRoPE changes every position's
    embedding once a text outgrows the length that the model was first trained on.
    """
    text = config.get_text_config()
    limits = [text.max_position_embeddings, getattr(text, "sliding_window", None)]
    rope = getattr(text, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        limits.append(rope["original_max_position_embeddings"])
    return int(min(filter(None, limits)))
