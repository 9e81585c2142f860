"""Reading the top results of a search, and turning what was read into sources to quote."""
