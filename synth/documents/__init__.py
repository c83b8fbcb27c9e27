"""PDFs and pictures that a solver reads while working. The same input gives the same bytes."""
