"""Charts as SVG, the same in a page, a downloaded file and a notebook."""
