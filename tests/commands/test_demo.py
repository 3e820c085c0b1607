import re

from tests.conftest import execute


def test_the_confident_model_omits_planted_claims_that_the_baseline_repeats():
    out = execute("cdec-demo").stdout
    shares = re.findall(r"^\w+ +([\d.]+)% +([\d.]+)%$", out, re.MULTILINE)
    (baseline_claims, baseline_facts), (claims, facts) = (map(float, row) for row in shares)
    assert baseline_claims > 35
    assert claims < 5
    assert min(baseline_facts, facts) > 90
