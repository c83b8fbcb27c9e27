"""Label Studio's JSON: tasks, annotations and their results."""
