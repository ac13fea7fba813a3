"""Records of chats, environments and the runs in them."""
