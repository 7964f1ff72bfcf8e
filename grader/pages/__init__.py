"""Self-contained pages: a student's feedback and the class report."""
