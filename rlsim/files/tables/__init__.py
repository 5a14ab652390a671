"""Delimited text, workbooks and LaTeX tables."""
