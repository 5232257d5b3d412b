"""What an order asks for. Those up to `MERGE` name a kind, and those from `MOVE` on make nothing."""

BUILD = 1
TRAIN = 2
MORPH = 3
"""Of a larva or a unit."""
RESEARCH = 4
"""Also of a building that turns into another, since both happen where it stands."""
MERGE = 5
CANCEL = 6
UNQUEUE = 7
MOVE = 8
"""Any order with a place or a target: to attack, to gather, to board, or to set a rally point."""
STOP = 9
LIFT = 10
LAND = 11
UNLOAD = 12
SCAN = 13
CLICK = 14
"""The selection of a unit that may be another's."""
