"""Sentences put into logic for a small model: code lists the readings, and the model chooses.

Left to write the logic itself, the local model gets no more right and takes three times as long.
"""
