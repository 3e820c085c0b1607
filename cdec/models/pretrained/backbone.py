"""The pretrained part of a model: fetching it, and building it again with no network."""

import os
from collections import defaultdict
from enum import Enum, auto
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from cdec.errors import CdecError
from cdec.models.revisions import REVISIONS
from cdec.text.pieces import Pieces, byte_definition

_MOST_PIECES, _MOST_BYTES = 512, 1024
_LAYER_COUNTS = {  # what each family of configurations calls them
    "encoder": ("num_layers", "encoder_layers", "num_hidden_layers", "n_layers"),
    "decoder": ("num_decoder_layers", "decoder_layers", "num_hidden_layers"),
}
_CROSS_ATTENTIONS = (".EncDecAttention", ".encoder_attn", ".crossattention")  # T5, BART, BERT
# Fixed here, so that a stored configuration cannot name a kernel to download.
_OPTIONS = {"attn_implementation": "eager", "dtype": torch.float32}


class UnavailableModel(CdecError):
    """A pretrained model could not be downloaded or read."""


class BackboneShape(Enum):
    """How a pretrained checkpoint is used."""

    ENCODER = auto()
    ENCODER_DECODER = auto()
    TWO_ENCODERS = auto()  # a second copy of an encoder becomes the decoder


class Fetched(NamedTuple):
    module: Any
    pieces: Pieces
    layers: tuple[int, int]


def library() -> ModuleType:
    import transformers  # takes seconds, which a model with no pretrained part should not pay

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def from_hub(loader: Any, name: str, **options: Any) -> Any:
    """`name` is a model on the Hugging Face hub, or a folder that holds one."""
    # transformers would take `~/model` for a name on the hub. `Path` would drop a leading `./`.
    place = os.path.expanduser(name)  # noqa: PTH111
    if name.startswith((".", "/", "~")) and not Path(place).is_dir():
        raise CdecError(f"{name}: no such folder; give a model's folder or its name on the hub")
    try:
        return loader.from_pretrained(
            place, revision=REVISIONS.get(name, "main"), trust_remote_code=False, **options
        )
    except Exception as error:  # the hub, the network and each file format have their own
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:120]
        raise UnavailableModel(
            f"{name}: cannot be loaded ({cause}); check the name and the network, or give a folder"
        ) from error


def fetch(
    name: str, shape: BackboneShape, layers: tuple[int, int], dropout: float | None
) -> Fetched:
    """Keeps the first `layers` of the encoder and the decoder; 0 keeps all."""
    hub, both = library(), shape is BackboneShape.ENCODER_DECODER

    def configured(**sides: int) -> Any:
        config = from_hub(hub.AutoConfig, name)
        if config.is_encoder_decoder != both:
            wanted = "an encoder-decoder such as T5 or BART" if both else "a BERT"
            raise CdecError(f"{name}: is a {config.model_type} model; this --arch needs {wanted}")
        for side, wanted_layers in sides.items():
            _keep_layers(config, side, wanted_layers, name)
        if dropout is not None:
            config.update(_rates(config.to_dict(), dropout))
        return config

    if both:
        config = configured(encoder=layers[0], decoder=layers[1])
        module = from_hub(hub.AutoModelForSeq2SeqLM, name, config=config, **_OPTIONS)
    else:
        config = configured(encoder=layers[0])
        module = from_hub(hub.AutoModel, name, config=config, **_OPTIONS)
        if shape is BackboneShape.TWO_ENCODERS:
            writing = configured(decoder=layers[1])
            writing.is_decoder = writing.add_cross_attention = True
            decoder = from_hub(hub.AutoModelForCausalLM, name, config=writing, **_OPTIONS)
            module = hub.EncoderDecoderModel(encoder=module, decoder=decoder)
    _streamline(module)
    # transformers leaves the weights in the mapped file, at whatever alignment they have there,
    # and some CPUs' matrix kernels then round differently than for a model that `rebuild` made.
    for weight in module.parameters():
        weight.data = weight.data.clone()
    return Fetched(module, _fetch_pieces(name, config), layers)


def fetch_tokenizer(name: str) -> Any:
    """Where the files are missing, transformers makes a tokeniser that knows no word."""
    tokenizer = from_hub(library().AutoTokenizer, name)
    if "x" not in tokenizer.decode(tokenizer.encode("x", add_special_tokens=False)):
        raise CdecError(f"{name}: has no vocabulary; save the model's tokeniser beside it")
    return tokenizer


def _fetch_pieces(name: str, config: Any) -> Pieces:
    tokenizer = fetch_tokenizer(name)
    if isinstance(tokenizer, library().ByT5Tokenizer):
        return Pieces(byte_definition(), _MOST_BYTES)
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise CdecError(f"{name}: has no tokenizer.json; give a model that has one")
    # RoBERTa's first two positions are not for tokens.
    limit = min(getattr(config, "max_position_embeddings", _MOST_PIECES + 2) - 2, _MOST_PIECES)
    return Pieces(tokenizer.backend_tokenizer.to_str(), limit)


def describe(name: str, fetched: Fetched) -> dict[str, Any]:
    """For `ModelConfig.backbone`."""
    module, pieces, layers = fetched
    config = module.config.to_dict()
    start = config.get("decoder_start_token_id")
    return {
        "name": name,
        "layers": list(layers),  # as asked for; 0 is all
        "config": config,
        # Releases of transformers differ on which weights a configuration ties.
        "tied": tied_weights(module),
        "limit": pieces.limit,
        "prompt": [start] * (start is not None) + pieces.head,  # the decoder's first inputs
        "end": pieces.tail[0] if pieces.tail else config.get("eos_token_id"),
    }


def tied_weights(module: nn.Module) -> list[list[str]]:
    """Return the names of each weight that has several."""
    sharing = defaultdict(list)
    for path, weight in module.named_parameters(remove_duplicate=False):
        sharing[id(weight)].append(path)
    return [paths for paths in sharing.values() if len(paths) > 1]


def with_dropout(description: dict[str, Any], rate: float) -> dict[str, Any]:
    return description | {"config": description["config"] | _rates(description["config"], rate)}


def model_type(name: str) -> str:
    return str(from_hub(library().AutoConfig, name).model_type)


def _rates(config: dict[str, Any], rate: float) -> dict[str, Any]:
    """The entries to change, in a configuration and in those of its two sides."""
    sides = (side for side in ("encoder", "decoder") if isinstance(config.get(side), dict))
    own = {key: rate for key, old in config.items() if "dropout" in key and isinstance(old, float)}
    return own | {side: config[side] | _rates(config[side], rate) for side in sides}


def rebuild(description: dict[str, Any]) -> Any:
    """The module that `describe` saw, with weights still to be loaded."""
    hub = library()
    from transformers.initialization import no_init_weights

    config = hub.AutoConfig.for_model(**description["config"])
    if "scale_decoder_outputs" in description["config"]:  # T5 derives this anew, and wrongly
        config.scale_decoder_outputs = description["config"]["scale_decoder_outputs"]
    kind = hub.AutoModelForSeq2SeqLM if config.is_encoder_decoder else hub.AutoModel
    with no_init_weights():
        module = kind.from_config(config, trust_remote_code=False, **_OPTIONS)
    _streamline(module)
    leader = {path: paths[0] for paths in description["tied"] for path in paths}
    made: dict[str, nn.Parameter] = {}
    for path, weight in list(module.named_parameters(remove_duplicate=False)):
        owner, _, attribute = path.rpartition(".")
        own = made.setdefault(leader.get(path, path), nn.Parameter(torch.zeros_like(weight)))
        setattr(module.get_submodule(owner), attribute, own)
    return module


def freeze(module: Any, layers: int, embeddings: bool) -> None:
    """Stop training the encoder's first `layers`, and the tables of `embeddings` if told to."""
    encoder = module.get_encoder() if module.config.is_encoder_decoder else module
    stack = next(part for part in encoder.modules() if isinstance(part, nn.ModuleList))
    if not 0 <= layers <= len(stack):
        raise CdecError(f"--freeze-layers is {layers}; it must be from 0 to {len(stack)}")
    stack[:layers].requires_grad_(False)
    words = module.get_input_embeddings().weight.shape[0]
    for path, weight in module.named_parameters():
        before_frozen = layers and "embed" in path and "decoder" not in path
        if embeddings and (before_frozen or (weight.dim() == 2 and len(weight) == words)):
            weight.requires_grad_(False)


def _keep_layers(config: Any, side: str, wanted: int, name: str) -> None:
    if wanted:
        key = next((key for key in _LAYER_COUNTS[side] if key in config.to_dict()), "")
        if not 0 < wanted <= (have := getattr(config, key, 0)):
            raise CdecError(f"--{side}-layers is {wanted}, but {name} has {have}; give 1 to {have}")
        setattr(config, key, wanted)


class _WideRangeLinear(nn.Linear):
    """Runs in float32 under fp16 autocast, because its outputs can pass fp16's limit of 65,504."""

    def forward(self, input: Tensor) -> Tensor:
        device = input.device.type
        if torch.is_autocast_enabled(device) and torch.get_autocast_dtype(device) == torch.float16:
            with torch.autocast(device, enabled=False):
                return super().forward(input.float())
        return super().forward(input)


def shares_record(module: Any) -> bool:
    """Whether the decoder can read one copy of a record's states for all of its prefixes."""
    return any(path.endswith(_CROSS_ATTENTIONS) for path, _ in module.named_modules())


def _attend_by_record(forward: Any, hidden_states: Tensor, *args: Any, **options: Any) -> Any:
    """Run a cross-attention on (B·K, T, D) decoder states and the (B, P, D) states of records.

    Each query attends by itself, so a record's K prefixes can pass as one sequence of K·T queries.
    The record's keys and values are then made, kept and read once, whatever the beam.
    """
    given = (*args, *options.values())
    memory = next(x for x in given if isinstance(x, Tensor) and x.dim() == 3)
    queries = hidden_states.reshape(len(memory), -1, hidden_states.shape[-1])
    output, *rest = forward(queries, *args, **options)
    return output.view_as(hidden_states), *rest


def _streamline(module: Any) -> None:
    # transformers names the layers that overflow fp16, such as T5's `wo`; autocast ignores that.
    overflowing = module._keep_in_fp32_modules or ()  # noqa: SLF001
    for path, part in list(module.named_modules()):
        if type(part) is nn.Linear and path.rpartition(".")[2] in overflowing:
            part.__class__ = _WideRangeLinear
        # Nothing reads it, and data-parallel training wants a gradient for every weight.
        if getattr(part, "pooler", None) is not None:
            part.pooler = None
        # The same function in one kernel, not eight.
        if type(getattr(part, "act", None)).__name__ == "NewGELUActivation":
            part.act = nn.GELU("tanh")
        if path.endswith(_CROSS_ATTENTIONS):
            part.forward = partial(_attend_by_record, part.forward)
