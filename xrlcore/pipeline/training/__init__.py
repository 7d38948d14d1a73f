"""Training with Stable-Baselines3. Only a process that trains imports this, and so torch."""
