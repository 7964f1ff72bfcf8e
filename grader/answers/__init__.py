"""Finding a student's own work in a saved notebook, and running it."""
