"""What a curator does to units, and what is proposed to them."""
