"""Speed and memory. `make bench` runs them and prints the tables of docs/benchmarks.md."""
