"""Office files as bytes, read into plain values and written from them."""
