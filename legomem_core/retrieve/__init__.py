"""The index, the variants and the text that goes into prompts."""
