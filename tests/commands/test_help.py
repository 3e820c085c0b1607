import subprocess
import sys
from importlib.metadata import distribution


def test_no_commands_help_loads_torch():
    modules = [point.module for point in distribution("cdec").entry_points]
    assert "cdec_cli.reproduce" in modules
    code = f"""
import contextlib, importlib, sys
for name in {modules}:
    with contextlib.suppress(SystemExit):
        importlib.import_module(name).main(["--help"])
    assert "torch" not in sys.modules, name
"""
    subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)
