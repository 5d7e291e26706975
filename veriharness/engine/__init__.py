"""Stage scheduling, the tool loop, evidence and budgets."""
