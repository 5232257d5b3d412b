"""Further ahead than one cycle: whether the holder keeps, passes or shoots, to whom, and the ball's path."""
