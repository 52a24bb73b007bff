"""Programs for developers, which write the generated pages, pictures and translations."""
