"""The batch size and the longest wait for a server with a latency budget."""
