"""The official WePS measures, and intervals around them."""
