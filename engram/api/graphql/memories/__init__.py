"""Writing, editing, reading and erasing memories."""
