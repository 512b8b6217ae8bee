import re
from pathlib import Path

import pytest

PROJECT_ROOT = Path(__file__).parent.parent
PAGES = [PROJECT_ROOT / "README.md", *sorted((PROJECT_ROOT / "docs").glob("*.md"))]


def find_links(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return [page.parent / target for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_target_exists(page):
    assert [link for link in find_links(page) if not link.exists()] == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= set(find_links(PAGES[0]))
