"""The kinds of question: what each gives, what it asks, its working, and the usual mistakes."""
