"""The server's physics: `forward` plays a command, and `inverse` finds the command between two states."""
