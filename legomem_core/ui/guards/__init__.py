"""What keeps a decision to what the curator saw, and their work from being lost."""
