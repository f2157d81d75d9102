"""From blocks to parsed sentences: the costly stage, which rules and gazetteers never affect."""
