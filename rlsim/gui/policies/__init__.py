"""Importing, exporting, checking and rolling out policies."""
