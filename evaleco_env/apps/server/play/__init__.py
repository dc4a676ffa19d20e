"""The play page, for people who write no code. Its games are episodes like any other client's."""
