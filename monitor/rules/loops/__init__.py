"""The shapes that a loop takes in an agent's moves. Each is found by looking back from a call."""
