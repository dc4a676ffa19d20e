"""What `evaleco reproduce` makes of the chapters: one page, and the folder around it."""
