"""Entities, boxes and masks, which are matched into rows and give a report."""
