"""Accounts and their mail."""
