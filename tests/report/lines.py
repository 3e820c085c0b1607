"""Hand-made `jsonl` lines. A word is (token, value) or (token, value, field, index[, position])."""


def _source(place):
    return dict(zip(("field", "index", "position"), (*place, 0), strict=False)) if place else None


def generated(text, words, *, threshold=0.0, base=True, id=0):
    tokens = [
        {
            "token": token,
            "confidence": value,
            "source": _source(place),
            "deleted": value < threshold,
            "probability": 0.9,
            "attention": 0.75,
            "base_probability": 0.25 if base else None,
        }
        for token, value, *place in words
    ]
    return {"id": id, "text": text, "score": -1.0, "tokens": tokens}


def audited(text, words, faithfulness):
    tokens = [
        {
            "token": token,
            "support": value,
            "source": _source(place),
            "supported": value >= 0.5,
            "evidence": "match" if place else None,
        }
        for token, value, *place in words
    ]
    return {
        "id": 0,
        "text": text,
        "faithfulness": faithfulness,
        "tokens": tokens,
        "evidence": ["match"],
    }
