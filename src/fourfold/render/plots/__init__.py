"""Pictures, drawn with Matplotlib on figures of their own."""
