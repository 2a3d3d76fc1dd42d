"""One file a command. Each imports its machinery when it runs, so `run` stays small."""
