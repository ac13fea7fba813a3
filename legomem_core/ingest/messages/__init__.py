"""From the messages of any API to events."""
