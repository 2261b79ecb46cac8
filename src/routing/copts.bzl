"""Compiler flags that the parts of the router share."""

# The loops over whole rows of a table need the vectoriser.
VECTORISED = ["-O3"]
