"""Fixed plans: playing and saving them, searching for the best, and measuring what each lever is worth."""
