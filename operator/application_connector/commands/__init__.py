"""A folder for each command, with its flags in command.py, and shared/ for what several need."""
