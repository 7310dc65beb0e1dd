"""The files that are read and written, and where they lie."""
