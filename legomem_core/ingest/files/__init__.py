"""From paths and bytes to JSON values and rows."""
