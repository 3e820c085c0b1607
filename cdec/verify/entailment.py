"""A verifier that asks a natural-language-inference model whether the record entails the text."""

from collections.abc import Callable, Sequence

from cdec.errors import CdecError
from cdec.text.words import Tokeniser, plain
from cdec.verify.matching.steps import match
from cdec.verify.names import subject_names
from cdec.verify.verifier import Assessment, Code, Finding, Pair, Reason

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-small"
_SURE = 0.9
_PENALTY = 0.4  # if the probability of entailment is 0
_BACKED = Reason(Code.NO_CLAIM, "not in the record, but entailed by it")
_BATCH = 8
_MOST_TOKENS = 512

# For each (premise, hypothesis), the probability of entailment.
Judge = Callable[[Sequence[tuple[str, str]]], list[float]]


class EntailmentVerifier:
    """It judges a text as a whole, so it can back all of it but can mark no word."""

    evidence = ("entailment",)

    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    def verify(self, pairs: Sequence[Pair]) -> list[Assessment]:
        asked = {i: pair for i, pair in enumerate(pairs) if pair.document.words}
        questions = [(_premise(pair), _hypothesis(pair)) for pair in asked.values()]
        probabilities = dict(zip(asked, self._judge(questions), strict=True))
        return [_assess(pair, probabilities.get(i, 0.0)) for i, pair in enumerate(pairs)]


def _assess(pair: Pair, probability: float) -> Assessment:
    findings = [Finding(0, len(pair.document.text), 0.8, _BACKED)] if probability >= _SURE else []
    return Assessment(findings, _PENALTY * (1 - probability), entailment=probability)


def _premise(pair: Pair) -> str:
    """Write the record as short sentences. Facts that the text uses go first, to survive a cut."""
    if pair.record.triples:
        return " ".join(f"{s} {p.replace('_', ' ')}: {o}." for s, p, o in pair.record.triples)
    matches = match(pair.record, pair.document).by_word()
    used, names = {m.source.field for m in matches if m.source}, subject_names(pair.record)
    facts = sorted(pair.record.facts, key=lambda fact: (fact not in names, fact.name not in used))
    return " ".join(
        f"The {fact.name.replace('_', ' ')} is {' '.join(map(plain, fact.value.split()))}."
        for fact in facts
    )


def _hypothesis(pair: Pair) -> str:
    return Tokeniser().join([plain(word) for word in pair.document.words])


def load_judge(name: str, device: str | None = None) -> Judge:
    """`name` is a model on the Hugging Face hub, or a folder that holds one."""
    import torch

    from cdec.models.devices import choose_device
    from cdec.models.pretrained.backbone import fetch_tokenizer, from_hub, library

    transformers = library()
    tokenizer = fetch_tokenizer(name)
    model = from_hub(transformers.AutoModelForSequenceClassification, name)
    labels = [i for i, label in model.config.id2label.items() if label.lower().startswith("entail")]
    if not labels:
        raise CdecError(f"{name}: has no label called entailment; give a model trained for NLI")
    model.to(choose_device(device)).eval()
    positions = getattr(model.config, "max_position_embeddings", _MOST_TOKENS)
    limit = min(tokenizer.model_max_length, positions, _MOST_TOKENS)

    def judge(pairs: Sequence[tuple[str, str]]) -> list[float]:
        order = sorted(range(len(pairs)), key=lambda i: sum(map(len, pairs[i])))  # less padding
        found = [0.0] * len(pairs)
        for start in range(0, len(order), _BATCH):
            chosen = order[start : start + _BATCH]
            premises, hypotheses = ([pairs[i][side] for i in chosen] for side in (0, 1))
            batch = tokenizer(
                premises,
                hypotheses,
                padding=True,
                truncation=True,
                max_length=limit,
                return_tensors="pt",
            )
            with torch.inference_mode():
                shares = model(**batch.to(model.device)).logits.float().softmax(-1)[:, labels[0]]
            for i, share in zip(chosen, shares.tolist(), strict=True):
                found[i] = share
        return found

    return judge
