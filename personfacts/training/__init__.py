"""Learning weights, seeds and thresholds from labelled pages."""
