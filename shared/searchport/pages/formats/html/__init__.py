"""Reading HTML: repairs, main content, metadata and Markdown."""
