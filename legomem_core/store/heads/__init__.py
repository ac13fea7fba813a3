"""Each unit's latest revision, and counts over them all."""
