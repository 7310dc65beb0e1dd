"""The `gom` command."""
