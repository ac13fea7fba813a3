"""One module for each log format: its `NAME`, its `SHAPE`, `matches` and `read`."""
