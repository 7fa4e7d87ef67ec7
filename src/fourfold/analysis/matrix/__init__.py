"""What a report says about one matrix: its figures, findings, confusions and groups."""
