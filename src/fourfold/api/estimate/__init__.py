"""`estimate` and its result, `Estimation`."""
