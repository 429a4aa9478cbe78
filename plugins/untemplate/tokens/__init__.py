"""Pages as sequences of tokens, and templates as regular expressions over them."""
