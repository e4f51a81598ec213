"""Experiments. They return data, and print or draw nothing."""
