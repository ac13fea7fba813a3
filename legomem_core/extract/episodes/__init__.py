"""Long sessions cut at the user's requests, and what suggests how each of those ended."""
