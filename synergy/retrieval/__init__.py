"""Corrective RAG: retrieve, grade, and go to the web when the grade is poor."""
