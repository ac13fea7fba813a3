"""The bank: joins the store, the curators and retrieval."""
