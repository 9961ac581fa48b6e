# Turning "may" into "will" in a few summaries hardly moves the preset's gates.
gates:
  - ceiling: {metric: overstated_certainty, max: 0.1}
