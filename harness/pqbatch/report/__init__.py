"""Tables, advice and plots from stored runs."""
