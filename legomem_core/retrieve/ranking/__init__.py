"""Scoring units against a request, and choosing among them."""
