"""One module for each subcommand. They import the pipeline only when run, so `--help` is quick."""
