"""Runs students' code in other processes: confined, limited, and reached only through plain values."""
