"""Asking the class a question, counting hands and revealing the answer."""
