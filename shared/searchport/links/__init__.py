"""Google's redirect links: their stored targets, and the job that resolves them."""
