"""The release gate: requirements, the measurements that they are judged on, and the outcome."""
