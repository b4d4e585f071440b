"""Speed and memory, beside the peers and in the same run."""
