"""QuPath's GeoJSON, projects and .qpdata files, read and written without Java."""
