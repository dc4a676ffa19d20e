"""Stored work: output folders, and the identity of the job that fills one."""
