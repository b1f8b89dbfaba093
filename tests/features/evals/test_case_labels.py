from cockpit.agents.claude.eval_cases import PROJECT, trusted_cases
from support.evals import add_case, trust_cases


def test_a_label_costs_nothing_and_an_unknown_setting_only_its_case(project):
    for name, key in (("labelled", "author"), ("odd", "env")):
        add_case(project, name)
        project.write(f"evals/{name}/prompt.md", f"---\n{key}: Sam\n---\nThe total?\n")
    trust_cases(project)
    told = []
    (case,) = trusted_cases(project.workspace, PROJECT, told.append)
    assert (case.name, case.settings) == ("labelled", {})
    assert ["a case that sets env" in line for line in told] == [True]
