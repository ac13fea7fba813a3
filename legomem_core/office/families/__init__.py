"""Seeded task generators, by level: the number of apps that a task needs."""
