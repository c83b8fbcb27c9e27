"""Tasks in the formats of agent harnesses, and what those harnesses run to stage and grade them."""
