"""Analyse agents, and publish the results."""
