"""How often the checks of generated code are right.

GONOGO_DATA=FOLDER python benchmarks/code_checks.py [apis] [libraries] [differential] [growth] [--seed=N]

`libraries` needs no data: it reads a sample of the installed libraries' own files, and plants an invention in each.
"""

import ast
import os
import random
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

from code_tests import public_sets

import gonogo

FILES = 150
LIBRARIES = """
aiohttp alembic anyio asyncio bandit click concurrent email http hypothesis jinja2 jsonschema logging multiprocessing
numpy openpyxl pydantic requests rich sacrebleu sqlalchemy tqdm unittest urllib urllib3 xml yaml
"""


def scored(rows, metric):
    """Each row's own score."""
    rows = [row | {"id": str(number)} for number, row in enumerate(rows)]
    name = metric if isinstance(metric, str) else next(iter(metric))
    with tempfile.TemporaryDirectory() as store:
        found = {each.id: each.scores[name] for each in gonogo.score(rows, [metric], store=store).run.results()}
    return [found[row["id"]] for row in rows]


def tally(title, rows, metric):
    scores = scored(rows, metric)
    kinds = [{True: "pass", False: "fail"}.get(score.passed, score.status) for score in scores]
    print(f"{title}, {metric}: {dict(Counter(kinds))}")
    for row, score, kind in zip(rows, scores, kinds, strict=True):
        if kind != "pass":
            print(f"    {kind} {row['task_id']}: {score.reason[:230]}")
    sys.stdout.flush()
    return scores


def library_files(rng):
    roots = [Path(sysconfig.get_path(key)) / name for key in ("stdlib", "purelib") for name in LIBRARIES.split()]
    packages = [
        [file for file in sorted(root.rglob("*.py")) if 2000 < file.stat().st_size < 40_000 and "test" not in file.name]
        for root in roots
    ]
    chosen = {rng.choice(rng.choice(list(filter(None, packages)))) for _ in range(2 * FILES)}
    return rng.sample(sorted(chosen), min(FILES, len(chosen)))


def planted(source, rng):
    """The kind of invention, and the source with one real name changed. It knows nothing of how they are found."""
    tree = ast.parse(source)
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    imports = [node for node in imports if not getattr(node, "level", 0) and "__future__" not in ast.unparse(node)]
    names = {alias.asname or alias.name.partition(".")[0] for node in imports for alias in node.names}

    def is_imported(node):
        return is_imported(node.value) if isinstance(node, ast.Attribute) else getattr(node, "id", None) in names

    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and is_imported(node.func)]
    places = {
        "module": [(each, "name") for node in imports if isinstance(node, ast.Import) for each in node.names],
        "imported name": [(each, "name") for node in imports if hasattr(node, "module") for each in node.names],
        "attribute": [(node.func, "attr") for node in calls if isinstance(node.func, ast.Attribute)],
        "keyword": [(each, "arg") for node in calls for each in node.keywords if each.arg],
    }
    if not (kinds := [kind for kind, found in places.items() if found]):
        return None
    node, field = rng.choice(places[kind := rng.choice(kinds)])
    setattr(node, field, getattr(node, field).replace("*", "all") + "_plus")
    return kind, ast.unparse(tree)


def libraries(seed):
    rng = random.Random(seed)
    rows = [{"task_id": "/".join(file.parts[-3:]), "output": file.read_text("utf-8")} for file in library_files(rng)]
    scores = tally("Installed libraries' files", rows, "no_invented_apis")
    plants = list(filter(None, (planted(row["output"], rng) for row, s in zip(rows, scores, strict=True) if s.passed)))
    after = scored([{"output": source} for _, source in plants], "no_invented_apis")
    caught = Counter(kind for (kind, _), score in zip(plants, after, strict=True) if score.passed is False)
    for kind, total in sorted(Counter(kind for kind, _ in plants).items()):
        print(f"  planted {kind}: {caught[kind]} of {total} caught")


def main():
    seed = next((int(word.partition("=")[2]) for word in sys.argv if word.startswith("--seed=")), 0)
    wanted = [word for word in sys.argv[1:] if word[0] != "-"] or ["apis", "libraries", "differential", "growth"]
    if "libraries" in wanted:
        libraries(seed)
    if not os.environ.get("GONOGO_DATA"):
        return
    humaneval, mbpp, samples = public_sets(Path(os.environ["GONOGO_DATA"]) / "code").values()
    references = humaneval + [row | {"reference": row["code"]} for row in mbpp]
    if "apis" in wanted:
        tally("Reference solutions", references, "no_invented_apis")
    if wanted == ["apis"] or wanted == ["libraries"]:
        return
    passing = [row for row, score in zip(samples, scored(samples, "code_tests"), strict=True) if score.passed]
    if "differential" in wanted:
        for edge_cases in (True, False):
            tally("GPT-4's that pass", passing, {"code_differential": {"edge_cases": edge_cases, "seed": seed}})
        tally("References against themselves", references, {"code_differential": {"seed": seed}})
    if "growth" in wanted:
        tally("GPT-4's that pass", passing, {"code_growth": {"seed": seed}})


if __name__ == "__main__":
    main()
