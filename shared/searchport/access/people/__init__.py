"""Company sign-in's settings, and who they let in."""
