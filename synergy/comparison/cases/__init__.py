"""Whole business cases with a known decision: their folders, their generator and their marks."""
