"""Prompting (Algorithm 5): what each condition sends, and how the answer is read."""
