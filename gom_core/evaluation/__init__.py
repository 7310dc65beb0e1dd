"""Runs over many questions: reading data sets, scoring, reporting and reviewing."""
