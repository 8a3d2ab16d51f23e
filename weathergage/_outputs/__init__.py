"""Writing results and folders of ours, without harm to the files that users keep."""
