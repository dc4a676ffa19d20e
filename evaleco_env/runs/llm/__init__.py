"""What experiments need when a language model plays: its names, its calls and their account."""
