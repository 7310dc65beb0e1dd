"""Running the vision models on a photo, and keeping what they gave."""
