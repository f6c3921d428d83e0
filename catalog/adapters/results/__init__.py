"""What the readers of other tools' results share: finding files, and naming arms."""
