"""`course exam`: papers, keys and an LMS quiz from the bank of short questions."""
