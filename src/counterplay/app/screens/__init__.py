"""One module for each screen. `site.SCREENS` gives their addresses."""
