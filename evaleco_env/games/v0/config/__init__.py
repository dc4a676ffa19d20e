"""The paper's settings and conditions."""
