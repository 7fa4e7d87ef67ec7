"""From the raw values of truth and predictions to classes, and to the rows that are left out."""
