"""What each tool answers. A result has the field names of its JSON, and is never cut to fit a model."""
