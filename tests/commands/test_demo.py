import re

from tests.conftest import execute


def test_the_confident_model_omits_planted_claims_that_the_baseline_repeats():
    out = execute("cdec-demo").stdout
    shares = re.findall(r"^\w+ +([\d.]+)% +([\d.]+)%$", out, re.MULTILINE)
    (baseline_claims, claims, faithful_claims), facts = zip(
        *(map(float, row) for row in shares), strict=True
    )
    assert baseline_claims > 35
    assert claims < 5
    assert faithful_claims == 0
    assert min(facts) > 90
    assert "--threshold 0.125" in out.splitlines()[-1]
