"""Training: recipes, label audits, augmentation, data loading, losses and the trainer."""
