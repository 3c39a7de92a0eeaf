"""Abstract Syntax Networks (Rabinovich, Stern and Klein, 2017): a decoder for any ASDL grammar."""

from oonp.reproduce.asn.corpora import run_experiment

__all__ = ["run_experiment"]
