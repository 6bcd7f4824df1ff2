"""What goes on each page. How it looks is in the templates."""
