"""Node ids that all network formats share."""

from urllib.parse import quote


def format_node_id(document_id: str, object_id: str | None = None) -> str:
    """Return the id of a document or of one of its objects: unique across documents, and safe in a URI or CSV."""
    document_node_id = f"doc/{quote(document_id, safe='')}"
    return document_node_id if object_id is None else f"{document_node_id}/{quote(object_id, safe='')}"
