"""Rows that stand for other rows: totals, told from data by arithmetic, and the output of a group-by."""
