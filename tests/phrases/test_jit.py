import importlib.util
import sys

from cdec.phrases import jit


def test_code_cached_for_other_sources_is_not_loaded(tmp_path, monkeypatch):
    path = tmp_path / "kernel.py"
    path.write_text("def double(x):\n    return 2 * x\n")

    def cache_hits():
        spec = importlib.util.spec_from_file_location("kernel", path)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "kernel", module)
        spec.loader.exec_module(module)
        double = jit.compiled(module.double)
        assert double(2) == 4
        return double.stats.cache_hits.total()

    assert [cache_hits(), cache_hits()] == [0, 1]
    monkeypatch.setattr(jit, "_SOURCE_HASH", jit._SOURCE_HASH + 1)
    assert cache_hits() == 0
