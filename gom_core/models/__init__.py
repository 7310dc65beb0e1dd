"""One adapter a file. Only this package imports torch, and only when a model is loaded."""
