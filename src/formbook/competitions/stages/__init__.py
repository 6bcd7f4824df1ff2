"""The kinds of stage: tables, rankings and knockout rounds."""
