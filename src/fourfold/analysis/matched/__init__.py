"""The figures that only entities, boxes and masks have."""
