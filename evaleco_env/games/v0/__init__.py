"""The paper's model, quirks included. `game.py` ties it together."""
