import re
import runpy
from pathlib import Path


def test_the_example_in_the_manual_holds(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "mln-methods.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "example.py").write_text(example)
    assert runpy.run_path(str(tmp_path / "example.py"))["result"].exact
