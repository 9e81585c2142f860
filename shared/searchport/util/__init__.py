"""Small helpers that know nothing of searches, pages or jobs."""
