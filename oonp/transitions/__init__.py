"""The transition system: the parser state, its legal actions and their features. It does not import torch."""
