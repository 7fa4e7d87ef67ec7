"""Records as text, Markdown, pages, pictures and JSON, in each language. Nothing is computed here."""
