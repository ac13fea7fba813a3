"""The single checks that `extract.checks` runs on a unit."""
