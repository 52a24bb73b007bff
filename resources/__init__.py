"""Files that ship with annsim: icons and translations."""
