"""From the arguments of an entry function to counted rows."""
