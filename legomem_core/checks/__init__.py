"""Flags on units, their fixes, and masking."""
