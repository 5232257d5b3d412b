"""The `.rep` file format: its container, header, commands and map."""
