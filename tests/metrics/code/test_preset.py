def test_the_project_shows_the_flaws_that_its_tests_miss(cli, sandbox):
    assert cli("init", "--preset", "code").status == 0
    recorded = cli("compare", "baselines/main.jsonl", "baselines/main.jsonl", "--json")  # `init` has run it already
    means = {name: each["mean"] for name, each in recorded.json["metrics"].items()}
    assert means["code_tests"] == means["sql_match"] == means["no_invented_apis"] == 1
    assert round(3 * means["code_differential"]) == round(3 * means["code_growth"]) == 2


def test_with_no_sandbox_the_run_is_refused_with_the_way_out(cli, monkeypatch):
    monkeypatch.setenv("GONOGO_SANDBOX", "none")
    cli("init", "--preset", "code")
    done = cli("run")
    assert done.status == 2 and "bubblewrap" in done.err and "unsafe" in done.err
    printed = cli("presets", "code")
    assert printed.status == 0 and "no_invented_apis" in printed.out
