"""Saving what is on screen as pictures, tables and GIFs."""
