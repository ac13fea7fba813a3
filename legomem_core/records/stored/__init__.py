"""The records that a bank keeps as documents, besides those of runs."""
