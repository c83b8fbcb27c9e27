"""Examining a team: an instance and a draw for each person on a roster, and their results together."""
