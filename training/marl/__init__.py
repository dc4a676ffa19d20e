"""IPPO and MAPPO in plain torch, over whole episodes of the batched game."""
