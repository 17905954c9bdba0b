"""Teach a class, with leagues and role plays."""
