from importlib.resources import files

import pytest
from msgspec.structs import replace

import higgle
from higgle.games.crisis.disputes.scenario import Party

STRIKE = (files("higgle.games.crisis.disputes") / "strike.toml").read_text(encoding="utf-8")


def edited(write, old, new):
    assert old in STRIKE
    return write("mine.toml", STRIKE.replace(old, new, 1))


def test_a_file_brings_another_dispute(cli, write):
    """In period 6 a lockout is worth 390 - 72 to the company, and rise 10 with 2 days leaves it 440
    - 15 - 72.
    """
    name = write("mine.toml", STRIKE)
    offer = cli("solve", name, "--json").json["periods"][-1]["offers"]["union"]
    assert (offer["rise"], offer["leave"], offer["utilities"]) == (
        10,
        2,
        {"union": 482, "company": 353},
    )
    seats = cli("play", name, "diplomat", "conceder", "--json").json["seats"]
    assert [(seat["seat"], seat["faults"]) for seat in seats] == [("union", 0), ("company", 0)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("probability = 0.4", "probability = 0.5", 'lottery of "union" sum to 1.1'),
        ("probability = 0.4", "probability = nan", "probability nan"),
        ("probability = 0.4", "probability = -0.4", "probability -0.4"),
        (
            "leave = [0, 30, 45]",
            "leeve = [0, 30, 45]",
            'unknown issue "leeve". Did you mean "leave"',
        ),
        ("leave = [0, 30, 45]", "", 'lack the issue "leave"'),
        ("leave = [0, 30, 45]", "leave = [0, 30]", "one for each of its 3 values"),
        ("leave = [0, 30, 45]", "leave = [0, 30, inf]", "points"),
        ("range = [0, 12]", "range = [12, 0]", '"rise" has an empty range'),
        ("range = [0, 12]", "range = [0, 999999999]", "the limit is 1,000"),
        ("values = [0, 2, 4]", "values = []", '"leave" has an empty list'),
        ("values = [0, 2, 4]", "values = [0, 2, 2]", "a value twice"),
        ("ends = true", "", "no issue can end the crisis"),
        ("ends = true", "end = true", 'Did you mean "ends"'),
        ('imposed_by = "union"', 'imposed_by = "onion"', 'unknown party "onion"'),
        ("union = 520", "onion = 520", 'unknown party "onion"'),
        ("{ base = 300, per_unit = 20 }", "\"__import__('os').mkdir('ran')\"", "points"),
    ],
)
def test_a_dispute_that_makes_no_sense_is_refused_by_name(cli, write, tmp_path, old, new, cause):
    done = cli("solve", edited(write, old, new))
    assert done.returncode == 2
    assert "mine.toml" in done.stderr and cause in done.stderr
    assert not (tmp_path / "ran").exists()


def test_words_are_text_and_never_a_template(write):
    words = "{value.__class__} {{7*7}} <b>{value}</b>"
    game = higgle.load_game(edited(write, "a rise of {value}%", words))
    assert game.scenario.issue("rise").words[3] == "{value.__class__} {{7*7}} <b>3</b>"


def test_a_stored_match_holds_the_dispute_and_not_its_path(write, tmp_path):
    run = higgle.tournament(
        edited(write, "a rise of", "<i>a rise</i> of"), "equilibrium", repeats=1, out="run"
    )
    (tmp_path / "mine.toml").unlink()
    assert "<i>a rise</i> of 6%" in higgle.load("run").replay(0).transcript()
    assert "<i>a rise" not in run.report().read_text(encoding="utf-8")


def test_a_dispute_is_hashed_once_and_an_edited_copy_anew(monkeypatch):
    dispute = higgle.load_game("crisis").scenario
    hashed = []
    monkeypatch.setattr(Party, "__hash__", lambda party: hashed.append(party) or 0)
    copy = replace(dispute)
    assert hash(copy) == hash(copy)
    assert hashed == list(dispute.parties)

    longer = replace(dispute, periods=dispute.periods + 1)
    edited_copy = replace(copy, periods=longer.periods)
    assert hash(edited_copy) == hash(longer) != hash(copy)
