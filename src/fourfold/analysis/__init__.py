"""From counts to frozen records: intervals, findings, comparisons, thresholds and requirements."""
