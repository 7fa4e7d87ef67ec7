"""From counts to frozen records, with a folder for each job. The files beside those give any metric's interval."""
