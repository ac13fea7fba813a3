"""The widgets of the Retrieval page."""
