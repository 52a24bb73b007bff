from tests.generate_docs import pages


def test_the_generated_pages_are_current():
    stale = [
        path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text
    ]
    assert not stale, "run ./dev docs"
