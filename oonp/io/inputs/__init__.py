"""Reads the documents to be parsed from files, directories, globs and standard input."""

from oonp.io.inputs.base import Failure, InputWarning, ReadOptions, SourceDocument
from oonp.io.inputs.collection import Inputs

__all__ = ["Failure", "InputWarning", "Inputs", "ReadOptions", "SourceDocument"]
