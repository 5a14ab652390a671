"""Printed pages: lesson handouts, worksheets and answer keys."""
