"""Projection, clusters and labels."""
