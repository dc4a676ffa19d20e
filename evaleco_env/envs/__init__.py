"""Thin adapters from the one engine to PettingZoo, Gymnasium and whole rollouts."""
