"""Sample sizes: how many labelled rows a question takes."""
