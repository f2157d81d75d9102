"""The language server: `document` knows the answers, and `server` speaks the protocol."""
