"""The rule author's tools. All that they say comes from the engine's own provenance."""
