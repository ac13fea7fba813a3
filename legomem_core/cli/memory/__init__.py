"""Commands that fill, curate and export a bank."""
