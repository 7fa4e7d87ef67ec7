"""Models set against each other: paired by rows or by clusters, or unpaired."""
