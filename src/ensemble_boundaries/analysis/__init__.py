"""Analysis, fitting and prediction on a user's table, and the `multiclass` study."""
