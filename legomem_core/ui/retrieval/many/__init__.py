"""Retrieval for many tasks: batches and saved queries."""
