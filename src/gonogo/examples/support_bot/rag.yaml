# The whole RAG scorecard. With the `local` extra it checks faithfulness on this machine, with no key.
dataset: cases.jsonl
target: bot:answer_v2
preset: rag
