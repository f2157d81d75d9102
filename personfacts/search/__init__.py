"""Smart queries, and the providers that answer them with snippets."""
