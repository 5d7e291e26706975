"""Aligning what the rollouts of a pool state, with no model."""

from veriharness.survey.pool import survey_pool

__all__ = ["survey_pool"]
