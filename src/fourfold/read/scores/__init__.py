"""The columns of `score=`, read into sorted scores and the predictions that they make."""
