"""Speed beside baselines, growth and memory: `python -m benchmarks.speed`."""
