"""The manual's code, and the package as it is installed."""

import re
import subprocess
import sys
from pathlib import Path

import glimt


def test_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})  # noqa: S102
    assert (tmp_path / "sparks.gif").read_bytes().startswith(b"GIF")


def test_it_has_types_and_its_command(tmp_path):
    folder = Path(glimt.__file__).parent
    assert (folder / "py.typed").exists() and "site-packages" in folder.parts
    stubs = (folder / "_native.pyi").read_text()
    for owner in (glimt._native, glimt._native.Scene, glimt._native.Editing, glimt._native.Studio):
        assert all(re.search(rf"\b{name}\b", stubs) for name in vars(owner) if not name.startswith("_"))
    command = [sys.executable, "-m", "glimt"]
    assert subprocess.run([*command, "new", "é x.jsonc"], cwd=tmp_path, check=False).returncode == 0
    assert subprocess.run([*command, "check", "absent.jsonc"], cwd=tmp_path, check=False).returncode == 1
    assert glimt.Scene(tmp_path / "é x.jsonc")["groups/0/name"] == "sparks"
