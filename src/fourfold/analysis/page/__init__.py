"""What a page shows beyond a result's summary."""
