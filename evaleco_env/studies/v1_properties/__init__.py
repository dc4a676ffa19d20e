"""What ecosystem_v1 was designed to show, and the searches for the policies that show it."""
