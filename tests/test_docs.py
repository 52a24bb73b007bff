import re

from tools.generate_docs import DOCS, pages


def test_the_generated_pages_are_current():
    stale = [
        path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text
    ]
    assert not stale, "run ./dev docs"


def test_every_link_in_the_manual_leads_somewhere():
    for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("README*.md")]:
        for address in re.findall(r"\]\(([\w./-]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / address).exists(), f"{page.name}: {address}"
