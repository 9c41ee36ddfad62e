from hermes_nlp import kernel_cache


def test_a_stamp_changes_with_what_a_module_imports_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "_PACKAGE", tmp_path)
    (tmp_path / "text").mkdir()
    (tmp_path / "top.py").write_text("from hermes_nlp.text import (\n    middle,\n)\n")
    (tmp_path / "text" / "middle.py").write_text("from hermes_nlp.leaf import LIMIT\n")

    def stamp_with(leaf, other):
        (tmp_path / "leaf.py").write_text(leaf)
        (tmp_path / "other.py").write_text(other)
        kernel_cache.stamp.cache_clear()
        kernel_cache._read.cache_clear()
        return kernel_cache.stamp(tmp_path / "top.py")

    assert stamp_with("LIMIT = 1", "a") == stamp_with("LIMIT = 1", "b") != stamp_with("LIMIT = 2", "a")
