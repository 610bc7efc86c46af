"""Services from the system: safe file writing, stored versions, threads, progress and model loading."""
