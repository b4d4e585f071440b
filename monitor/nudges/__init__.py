"""Whether to speak, what to say, and whether it helped."""
