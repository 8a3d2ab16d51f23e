"""Reading the files that users keep."""
