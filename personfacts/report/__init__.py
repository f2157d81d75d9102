"""report.html: a run's profiles, explanations and scores, in one file that works offline."""

from personfacts.report.writer import REPORT_FILE, SCORES_FILE, Report

__all__ = ["REPORT_FILE", "SCORES_FILE", "Report"]
