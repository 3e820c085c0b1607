"""Evidence from a natural-language-inference model: does the record entail the text?"""

from collections.abc import Callable, Sequence

from cdec.errors import CdecError
from cdec.text.words import Tokeniser, plain
from cdec.verify.rules.annotated import Basis, Case, Finding
from cdec.verify.rules.lexicon.relations import Kind

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-small"
ENTAILED = 0.5  # the least probability with which a text counts as entailed
_SURE = 0.9
_BATCH = 8
_MOST_TOKENS = 512

# For each (premise, hypothesis), the probability of entailment.
Judge = Callable[[Sequence[tuple[str, str]]], list[float]]


class Entailment:
    name = "entailment"

    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    def weigh(self, cases: Sequence[Case]) -> None:
        stated = [case for case in cases if case.words]
        pairs = [(premise(case), _readable(case.words)) for case in stated]
        for case in cases:
            case.entailment = 0.0
        for case, probability in zip(stated, self._judge(pairs), strict=True):
            case.entailment = probability
            if probability >= _SURE:
                backed = Finding(0.8, Basis.WORDING, "not in the record, but entailed by it")
                case.opinions |= {i: backed for i in range(len(case.terms)) if case.is_open(i)}


def premise(case: Case) -> str:
    """The record as short sentences. Those that the text draws on come first, to survive a cut."""
    record = case.record
    if record.triples:
        return " ".join(f"{s} {p.replace('_', ' ')}: {o}." for s, p, o in record.triples)
    used = {finding.source.field for finding in case.findings if finding and finding.source}
    facts = sorted(case.facts.all, key=lambda f: (f.kind is not Kind.NAME, f.name not in used))
    return " ".join(
        f"The {fact.name.replace('_', ' ')} is {' '.join(map(plain, fact.text.split()))}."
        for fact in facts
    )


def _readable(words: Sequence[str]) -> str:
    return Tokeniser().join([plain(word) for word in words])


def load_judge(name: str) -> Judge:
    """`name` is a model on the Hugging Face hub, or a folder that holds one."""
    import torch

    from cdec.models.backbone import from_hub, library

    transformers = library()
    tokenizer = from_hub(transformers.AutoTokenizer, name)
    model = from_hub(transformers.AutoModelForSequenceClassification, name)
    labels = [i for i, label in model.config.id2label.items() if label.lower().startswith("entail")]
    if not labels:
        raise CdecError(f"{name}: has no label called entailment; give a model trained for NLI")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model.to(device).eval()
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
                shares = model(**batch.to(device)).logits.float().softmax(-1)[:, labels[0]]
            for i, share in zip(chosen, shares.tolist(), strict=True):
                found[i] = share
        return found

    return judge
