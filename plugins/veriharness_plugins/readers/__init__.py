"""Readers, one package for each family of formats."""
