"""The widgets of the Map page."""
