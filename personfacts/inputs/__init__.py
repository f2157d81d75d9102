"""Reading what users bring: pages in any container, lists of names, corrections."""
