"""Whatever schemathesis makes of the OpenAPI description, the server has a documented answer."""

import subprocess

import pytest

from benchmarks.harness import serving
from tests.conftest import program
from tests.library.samples import MODEL, WORDING

pytestmark = pytest.mark.slow

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance"
CHECKS += ",response_schema_conformance"


@pytest.mark.parametrize(
    "flags",
    [["--path", MODEL], ["--wording", "lamps.toml", "--verifier", "matching"]],
    ids=["model", "wording"],
)
def test_no_request_gets_a_server_error(flags, tmp_path):
    (tmp_path / "lamps.toml").write_text(WORDING)
    with serving(*flags, cwd=tmp_path) as server:
        command = [program("schemathesis"), "run", f"{server.url}/openapi.json", "--checks", CHECKS]
        command += ["--max-examples", "150", "--seed", "1", "--request-timeout", "120"]
        command += ["--suppress-health-check", "all"]  # they judge the machine's speed
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(result.stdout)
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in "".join(server.log)
