import re

from tools.generate_docs import DOCS, pages


def test_the_generated_pages_are_current():
    stale = [
        path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text
    ]
    assert not stale, "run ./dev docs"


def test_every_link_in_the_manual_leads_somewhere():
    for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")]:
        for address in re.findall(r"\]\(([\w./-]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / address).exists(), f"{page.name}: {address}"


def test_every_path_in_the_architecture_page_exists():
    root, text = DOCS.parent, (DOCS / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([\w/-]+(?:/|\.py|\.toml))`", text)
    assert len(paths) > 50
    assert not [p for p in paths if not ((root / p).exists() or (root / "annsim" / p).exists())]
