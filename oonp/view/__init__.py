"""HTML pages that display graphs beside their texts, and plots."""

from oonp.view.rendering import render_editor, render_notebook_frame, render_viewer

__all__ = ["render_editor", "render_notebook_frame", "render_viewer"]
