"""A game as data: its catalog of items, its clock, its tech tree and the rules that name its builds."""
