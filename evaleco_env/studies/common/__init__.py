"""What studies share: the playing of arms, the judging of hypotheses, and the parts of a chapter."""
