"""From text to a checked program. `loader` holds the order of the passes."""
