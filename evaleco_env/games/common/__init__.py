"""The vocabulary, data, actions and rules that the games share."""
