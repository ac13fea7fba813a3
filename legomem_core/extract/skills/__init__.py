"""Units to skills, and failures to pitfalls."""
