"""The pilot-learning loop: Optuna proposes options, and only an A/B verdict on fresh seeds promotes them."""
