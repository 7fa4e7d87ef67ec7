"""The metrics outside the default report, by family: each module's entries and the quantities they name."""
