"""Reading a whole site as a job: list it, ask it a question, or keep its pages."""
