"""The style of every picture, and HTML reports."""
