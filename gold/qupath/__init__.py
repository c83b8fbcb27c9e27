"""QuPath's projects and .qpdata files, read and written without Java."""

from goldseed.gold.qupath.project import PROJECT_FILE, dump_project, load_project, read_files
from goldseed.gold.qupath.reading import load_qpdata
from goldseed.gold.qupath.writing import dump_qpdata

__all__ = ["PROJECT_FILE", "dump_project", "dump_qpdata", "load_project", "load_qpdata", "read_files"]
