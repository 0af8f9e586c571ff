"""What passes between a command and the workers: jobs, and the files that they need."""
