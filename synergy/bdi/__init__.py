"""Agents with beliefs, desires and intentions."""
