"""A language model rates decision traces against a rubric, once it has agreed with the user's own labels."""
