"""The tables of a bank. The only importer of lancedb."""
