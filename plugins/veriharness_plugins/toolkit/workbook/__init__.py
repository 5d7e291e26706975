"""Trace, recalculate and edit workbooks. The xlsx skills' scripts run these modules."""
