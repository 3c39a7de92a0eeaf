"""Tokens, sentences, lexicon matches and the language check."""
