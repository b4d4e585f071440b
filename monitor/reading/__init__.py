"""What text means: pure functions over commands, output, edits, claims and secrets."""
