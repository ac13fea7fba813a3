"""Words, names and dates. All knowledge of English is here."""
