"""Calling language models: vendors, retries, limits, the record and its replay."""
