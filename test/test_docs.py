import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
TEXTS = {name: path.read_text("utf-8") for name, path in PAGES.items()}
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [name for name, text in TEXTS.items() if EXAMPLE.search(text)])
def test_the_examples_run_and_print_what_they_say(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(EXAMPLE.findall(TEXTS[page]))
    exec(compile(code, page, "exec"), {"__name__": "__main__"})
    printed = capsys.readouterr().out.splitlines()
    assert set(re.findall(r"# prints: (.*)", code)) <= set(printed)


@pytest.mark.parametrize("page", [name for name, text in TEXTS.items() if "<!-- end -->" in text])
def test_the_tables_equal_the_code_and_the_saved_results(page):
    with_tables = runpy.run_path(str(ROOT / "docs" / "update_tables.py"))["with_tables"]
    assert TEXTS[page] == with_tables(TEXTS[page]), "run python docs/update_tables.py"


def test_the_architecture_names_files_that_exist():
    names = re.findall(r"`([\w/]+\.py)`", TEXTS["architecture.md"])
    folders = ROOT, ROOT / "social_force_nav"
    assert len(names) > 20
    assert [name for name in names if not any((at / name).exists() for at in folders)] == []


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", TEXTS[page])
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
