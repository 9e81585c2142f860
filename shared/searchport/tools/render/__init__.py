"""Writing results as replies: compact text for a model, or JSON, within a size limit."""
