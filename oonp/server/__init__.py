"""The HTTP API and the back end of the review editor. Both need the extra `[serve]`."""
