"""The napari plugin in which curators draw gold."""
