import json
from pathlib import Path

from untaught import simulate


def test_every_shape_is_listed(command):
    listed = {line.split()[0] for line in command("simulate").out.splitlines() if line.startswith(" ")}
    assert listed == set(simulate.SIMULATIONS)


def test_a_second_draw_gets_a_file_of_its_own(command):
    for _ in range(2):
        command("simulate", "mixed", "--rows", 50, "--seed", 4)
    wanted = simulate.make("mixed", 50, seed=4).to_frame().write_csv()
    assert Path("mixed.csv").read_text() == Path("mixed-2.csv").read_text() == wanted


def test_scoring_shows_that_methods_make_groups_of_noise_and_the_verdict_does_not(command):
    scores = {
        each["method"]: each for each in json.loads(command("simulate", "box", "--score", "--json").out)["scores"]
    }
    assert scores["auto"]["groups"] == 1 < scores["kmeans"]["groups"]
    assert {each["verdict"] for each in scores.values()} == {"none"}
