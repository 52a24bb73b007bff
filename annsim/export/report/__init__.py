"""The report: one description of a project's results, written as a Word file or as a web page.

`contents.py` makes the description, out of the parts in `blocks.py`. `word/` and `web_page.py`
write it, and know nothing of projects.
"""
