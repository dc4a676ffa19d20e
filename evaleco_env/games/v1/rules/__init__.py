"""The rules, one module for each kind of actor. Start at step.py."""
