"""Detection of the header, data rows and summary rows in a grid of cells."""
