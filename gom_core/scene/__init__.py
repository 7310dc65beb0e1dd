"""A photo and what was seen in it, as plain data."""
