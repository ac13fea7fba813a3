"""What lists and counts go by, so that a large bank need not be read whole."""
