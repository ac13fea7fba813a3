"""The office's files, from bytes and to bytes.

A format's library is imported on first use: pages that only name a task would wait for them all.
"""
