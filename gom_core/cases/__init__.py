"""A photo with all the work done on it."""
