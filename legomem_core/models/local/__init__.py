"""The embedded chat model: fetching it, converting it and serving it."""
