"""Bring records in: discover, tail, resume. Nothing here knows a format."""
