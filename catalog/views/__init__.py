"""One module for each page: `compute` reads the figures, and `present` lays the result out."""
