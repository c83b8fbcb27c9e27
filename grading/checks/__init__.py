"""The types of check. Each measures one thing, and supplies its own near miss and lazy tricks."""
