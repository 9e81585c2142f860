"""The research job: plan, gather evidence, write and check a report."""
