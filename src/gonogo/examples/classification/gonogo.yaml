# With every label listed, one is also found inside a sentence, and a stray answer does not become a class.
metrics:
  - classification: {labels: [billing, delivery, returns, account]}
