"""What a pathologist would report, computed from gold. Nothing here is for diagnosis."""
