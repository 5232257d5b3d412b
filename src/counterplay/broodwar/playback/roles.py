"""What a kind of thing is for. Those up to `BUILDING` are buildings, and units follow from `WORKER` on."""

HALL = 1
GAS = 2
ADDON = 3
BUILDING = 4
WORKER = 5
FIGHTER = 6
TRANSPORT = 7
SUPPORT = 8
MISSILE = 9
UPGRADE = 10
