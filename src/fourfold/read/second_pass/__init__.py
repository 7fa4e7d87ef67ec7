"""Reading counted rows again, to list examples, changed answers or features beside their classes."""
